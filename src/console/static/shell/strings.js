import { translator } from "../i18n/language.js";

export const t = translator({
  en: {
    signInHeading: "Sign in to Workstead",
    signInHint: "Paste your sign-in link or a token.",
    token: "Token",
    signIn: "Sign in",
    newToken: "No token? Make one on the server:",
    expired: "Your sign-in has expired. Paste a new token to carry on.",
    otherLanguage: "简体中文",
    sidebar: "Sidebar",
    openSidebar: "Open the sidebar",
    closeSidebar: "Close the sidebar",
    skip: "Skip to content",
  },
  zh: {
    signInHeading: "登录 Workstead",
    signInHint: "粘贴登录链接或令牌。",
    token: "令牌",
    signIn: "登录",
    newToken: "没有令牌？在服务器上创建一个：",
    expired: "登录已过期，请粘贴新的令牌以继续。",
    otherLanguage: "English",
    sidebar: "侧边栏",
    openSidebar: "打开侧边栏",
    closeSidebar: "关闭侧边栏",
    skip: "跳到主要内容",
  },
});
