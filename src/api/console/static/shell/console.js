import { Api } from "../api/client.js";
import { WorksteadElement } from "../ui/element.js";
import { html } from "../vendor/lit.js";
import { createView, currentRoute } from "./routes.js";

class Console extends WorksteadElement {
  static properties = { view: { state: true } };

  connectedCallback() {
    super.connectedCallback();
    const token = new URLSearchParams(location.hash.slice(1)).get("token");
    if (token) sessionStorage.setItem("workstead.token", token);
    if (token) history.replaceState(null, "", "#/new");
    const api = new Api({ token: sessionStorage.getItem("workstead.token") });
    const show = async () =>
      currentRoute().name === "new" || (this.view = await createView(currentRoute(), api));
    this.listen(window, "hashchange", show);
    show();
  }

  render() {
    return html`<main>${this.view}</main>`;
  }
}

customElements.define("ws-console", Console);
