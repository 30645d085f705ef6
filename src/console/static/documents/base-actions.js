import { ask } from "../ui/questions.js";
import { inOwnWords } from "./problems.js";
import { basePath } from "./scope-client.js";
import { t } from "./strings.js";

const BASE_NAME = /^[a-z0-9][a-z0-9_-]{0,63}$/;

// Each of these resolves to the base's name, or to null if the user thought better of it.

export const createBase = (api) =>
  ask({
    heading: t("newBase"),
    message: t("baseNameHint"),
    label: t("baseName"),
    action: t("create"),
    submit: async (name) => {
      if (!BASE_NAME.test(name)) throw new Error(t("baseNameInvalid"));
      await api.post("/v1/knowledge", { name }).catch(inOwnWords);
    },
  });

export const deleteBase = (api, base) =>
  ask({
    heading: t("deleteBaseQuestion", { base }),
    message: t("deleteBaseWarning"),
    label: t("repeatName"),
    action: t("purge"),
    danger: true,
    submit: async (confirm) => {
      if (confirm !== base) throw new Error(t("wrongName"));
      await api.delete(basePath(base), { confirm }).catch(inOwnWords);
    },
  });
