import { transfers } from "../transfers/transfers.js";
import { WorksteadElement } from "../ui/element.js";
import { dismissQuestions } from "../ui/questions.js";
import { errorState, loadingState } from "../ui/states.js";
import { dismissToast } from "../ui/toast.js";
import { html, keyed } from "../vendor/lit.js";
import { forgetToken, isSignOut, savedToken, signIn, takeLinkToken } from "./credentials.js";
import { drafts } from "./drafts.js";
import "./frame.js";
import { applyPreferences } from "./preferences.js";
import "./sign-in.js";

/** Shows the sign-in form, or the console of whoever is signed in. */
class Console extends WorksteadElement {
  static properties = { access: { state: true } };

  #lastUid;

  connectedCallback() {
    super.connectedCallback();
    applyPreferences();
    this.#resume(takeLinkToken() ?? savedToken());
    this.listen(window, "hashchange", () => {
      const token = takeLinkToken();
      if (token) this.#resume(token);
    });
    this.listen(window, "storage", (event) => isSignOut(event) && this.#leave());
  }

  async #resume(token) {
    this.#endActivity();
    this.access = { checking: Boolean(token) };
    if (!token) return;
    try {
      await this.#signIn(token);
    } catch (error) {
      if (!error.isRefusal) this.access = { error, retry: () => this.#resume(token) };
      else if (token === savedToken()) this.#expire();
      else this.access = { error };
    }
  }

  async #signIn(token) {
    const user = await signIn(token);
    user.api.addEventListener("unauthenticated", () => {
      if (this.access.user === user) this.#expire();
    });
    this.#endActivity();
    if (user.uid !== this.#lastUid) drafts.clear();
    this.#lastUid = user.uid;
    this.access = { user };
  }

  #submitToken({ detail: token }) {
    this.#signIn(token).catch((error) => (this.access = { error }));
  }

  #signOut() {
    forgetToken();
    this.#leave();
  }

  #leave() {
    this.#endActivity();
    drafts.clear();
    // The address can hold what the user searched for.
    history.replaceState(null, "", "#/new");
    this.access = {};
  }

  /** Unsaved edits are kept, in case the same user signs in again. */
  #expire() {
    forgetToken();
    this.#endActivity();
    this.access = { expired: true };
  }

  /** Nothing that one user began may reach the next. */
  #endActivity() {
    this.access?.user?.api.close();
    transfers.end();
    dismissQuestions();
    dismissToast();
  }

  render() {
    const { user, checking, retry, error, expired } = this.access;
    if (checking) return loadingState();
    if (retry) return errorState(error, retry);
    if (!user)
      return html`<workstead-sign-in
        .error=${error}
        .expired=${expired}
        @token=${this.#submitToken}
      ></workstead-sign-in>`;
    return keyed(
      user,
      html`<workstead-frame
        .api=${user.api}
        .uid=${user.uid}
        @sign-out=${() => this.#signOut()}
      ></workstead-frame>`,
    );
  }
}

customElements.define("workstead-console", Console);
