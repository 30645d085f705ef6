import { translator } from "../i18n/language.js";

export const t = translator({
  en: {
    loading: "Loading…",
    more: "Show more",
  },
  zh: {
    loading: "加载中…",
    more: "显示更多",
  },
});
