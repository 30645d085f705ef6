import { html } from "../vendor/lit.js";

const FOLDER = "M3 7a2 2 0 0 1 2-2h4l2 2.5h8a2 2 0 0 1 2 2V17a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2z";
const FILE = "M14 3H7a2 2 0 0 0-2 2v14a2 2 0 0 0 2 2h10a2 2 0 0 0 2-2V8zM14 3v5h5";
const CIRCLE = "M3 12a9 9 0 1 0 18 0 9 9 0 1 0-18 0";
const TRAY = "M4 16v2a2 2 0 0 0 2 2h12a2 2 0 0 0 2-2v-2";
const PADLOCK = "M6 11h12a1 1 0 0 1 1 1v8a1 1 0 0 1-1 1H6a1 1 0 0 1-1-1v-8a1 1 0 0 1 1-1z";

const PATHS = {
  alert: "M12 4 2.5 20h19zM12 10v4M12 17v.1",
  archive: "M3 4h18v5H3zM5 9v9a2 2 0 0 0 2 2h10a2 2 0 0 0 2-2V9M10 13h4",
  attach:
    "M19 12l-6.5 6.5a4.6 4.6 0 0 1-6.5-6.5l7.5-7.5a3 3 0 0 1 4.3 4.3L10.5 16a1.4 1.4 0 0 1-2-2L15 7.5",
  back: "M19 12H5M11 6l-6 6 6 6",
  book: "M5 19V5a2 2 0 0 1 2-2h12v14H7a2 2 0 0 0 0 4h12M9 8h6",
  chat: "M6 4h12a3 3 0 0 1 3 3v7a3 3 0 0 1-3 3h-6l-5 4v-4H6a3 3 0 0 1-3-3V7a3 3 0 0 1 3-3z",
  check: "M5 12.5l4.5 4.5L19 7",
  "chevron-down": "M6 9l6 6 6-6",
  "chevron-left": "M15 6l-6 6 6 6",
  "chevron-right": "M9 6l6 6-6 6",
  close: "M6 6l12 12M18 6 6 18",
  compare: "M8 4v8M4 8h8M12 18h8M19 4 5 20",
  document: `${FILE}M9 13h6M9 17h4`,
  download: `${TRAY}M12 4v11M7 10l5 5 5-5`,
  edit: "M4 20l1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5",
  file: FILE,
  folder: FOLDER,
  "folder-plus": `${FOLDER}M12 11v5M9.5 13.5h5`,
  globe: `${CIRCLE}h18M12 3c-5 5-5 13 0 18 5-5 5-13 0-18`,
  history: `${CIRCLE}M12 7v5l3 2`,
  link: "M10 8l2.5-2.5a4.2 4.2 0 0 1 6 6L16 14M14 16l-2.5 2.5a4.2 4.2 0 0 1-6-6L8 10M9.5 14.5l5-5",
  lock: `${PADLOCK}M8 11V7a4 4 0 0 1 8 0v4`,
  menu: "M4 7h16M4 12h16M4 17h16",
  moon: "M20 14.5A8.5 8.5 0 1 1 9.5 4 7 7 0 0 0 20 14.5z",
  more: "M4 12a1 1 0 1 0 2 0 1 1 0 1 0-2 0M11 12a1 1 0 1 0 2 0 1 1 0 1 0-2 0M18 12a1 1 0 1 0 2 0 1 1 0 1 0-2 0",
  pin: "M8 3h8M9.5 3v6L6 15h12l-3.5-6V3M12 15v6",
  plus: "M12 5v14M5 12h14",
  redo: "M15 5l5 5-5 5M20 10H9a5 5 0 0 0 0 10h3",
  restore: "M4 4v5h5M4.5 9A8 8 0 1 1 4.5 15",
  search: "M4 11a7 7 0 1 0 14 0 7 7 0 1 0-14 0M16 16l4.5 4.5",
  "sign-out": "M10 4H6a2 2 0 0 0-2 2v12a2 2 0 0 0 2 2h4M10 12h10M16 8l4 4-4 4",
  spark: "M12 3c.8 5.5 3.5 8.2 9 9-5.5.8-8.2 3.5-9 9-.8-5.5-3.5-8.2-9-9 5.5-.8 8.2-3.5 9-9z",
  screen: "M4 5h16v11H4zM9 20h6M12 16v4",
  sun: "M8 12a4 4 0 1 0 8 0 4 4 0 1 0-8 0M12 3v1M12 20v1M3 12h1M20 12h1M5.6 5.6l.7.7M17.7 17.7l.7.7M5.6 18.4l.7-.7M17.7 6.3l.7-.7",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13M10 11v5M14 11v5",
  undo: "M9 5l-5 5 5 5M4 10h11a5 5 0 0 1 0 10h-3",
  unlock: `${PADLOCK}M8 11V7a4 4 0 0 1 7.7-1.5`,
  upload: `${TRAY}M12 15V4M7 9l5-5 5 5`,
  user: "M8 8a4 4 0 1 0 8 0 4 4 0 1 0-8 0M4.5 20.5c1-7 14-7 15 0",
};

export const icon = (name) =>
  html`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d=${PATHS[name]} /></svg>`;
