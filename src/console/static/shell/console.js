import { forgetSavedRequests } from "../picker/saved-request.js";
import { transfers } from "../transfers/transfers.js";
import { WorksteadElement } from "../ui/element.js";
import { dismissQuestions } from "../ui/questions.js";
import { errorState, loadingState } from "../ui/states.js";
import { dismissToast } from "../ui/toast.js";
import { html, keyed } from "../vendor/lit.js";
import { forgetToken, identify, savedToken, saveToken, takeLinkToken } from "./credentials.js";
import { drafts } from "./drafts.js";
import "./frame.js";
import { applyPreferences } from "./preferences.js";
import "./sign-in.js";

/** Shows the sign-in form, or the console of whoever is signed in. */
class Console extends WorksteadElement {
  static properties = { access: { state: true } };

  #lastUid;
  #lastSaved = savedToken();
  #attempt;

  connectedCallback() {
    super.connectedCallback();
    applyPreferences();
    this.#resume(takeLinkToken() || savedToken());
    this.listen(window, "hashchange", () => {
      const token = takeLinkToken();
      if (token) this.#resume(token);
    });
    // A page in the browser's Back cache gets no `storage` events.
    for (const type of ["storage", "pageshow"]) this.listen(window, type, this.#followOtherTabs);
  }

  /** All tabs have one user: whoever signed in last. */
  #followOtherTabs = async () => {
    const token = savedToken();
    if (token === this.#lastSaved) return;
    this.#lastSaved = token;
    if (token === null) return this.#leave();
    if (token === "") return this.#expire();
    const { user } = this.access;
    const newcomer = user && (await identify(token).catch(() => null));
    // The same user's uploads and dialogs carry on, with the token that they began with.
    const isSameUser = newcomer && newcomer.uid === user.uid && this.access.user === user;
    if (!isSameUser && token === savedToken()) this.#resume(token);
  };

  async #resume(token) {
    this.#endActivity();
    this.access = { checking: Boolean(token) };
    if (!token) return;
    try {
      await this.#signIn(token);
    } catch (error) {
      if (!error.isRefusal) this.access = { error, retry: () => this.#resume(token) };
      else if (token === savedToken()) this.#dropRefused(token);
      else this.access = { error };
    }
  }

  async #signIn(token) {
    const attempt = (this.#attempt = Symbol());
    const [{ value: user, reason }] = await Promise.allSettled([identify(token)]);
    if (attempt !== this.#attempt) return;
    if (!user) throw reason;
    saveToken((this.#lastSaved = token));
    user.api.addEventListener("unauthenticated", () => {
      if (this.access.user === user) this.#dropRefused(token);
    });
    this.#endActivity();
    if (this.#lastUid !== undefined && user.uid !== this.#lastUid) this.#forgetUser();
    this.#lastUid = user.uid;
    this.access = { user };
  }

  #submitToken({ detail: token }) {
    this.#signIn(token).catch((error) => (this.access = { error }));
  }

  #signOut() {
    forgetToken();
    this.#followOtherTabs();
  }

  #leave() {
    this.#endActivity();
    this.#forgetUser();
    this.access = {};
  }

  #forgetUser() {
    drafts.clear();
    forgetSavedRequests();
    // The address can hold what the user searched for.
    history.replaceState(null, "", "#/new");
    this.#lastUid = undefined;
  }

  /** Another tab may have saved a newer token, which this one then takes. */
  #dropRefused(token) {
    if (token === savedToken()) saveToken((this.#lastSaved = ""));
    if (savedToken()) this.#resume(savedToken());
    else this.#expire();
  }

  /** Unsaved edits are kept, in case the same user signs in again. */
  #expire() {
    this.#endActivity();
    this.access = { expired: true };
  }

  /** Nothing that one user began may reach the next. */
  #endActivity() {
    this.#attempt = undefined;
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
        .isAuditor=${user.uid === null}
        @sign-out=${() => this.#signOut()}
      ></workstead-frame>`,
    );
  }
}

customElements.define("workstead-console", Console);
