import { translator } from "../i18n/language.js";

export const t = translator({
  en: {
    difference: "Differences",
    sameText: "The two texts are the same",
    tooDifferent: "The texts differ too much to compare here",
    linesAdded: "{added} added",
    linesRemoved: "{removed} removed",
    crlf: "CRLF",
    lf: "LF",
    none: "No line ending",
    moreLines: "Show more lines ({count} left)",
    moreCharacters: "Show the rest of the line ({count})",
  },
  zh: {
    difference: "差异",
    sameText: "两个版本内容相同",
    tooDifferent: "差异过大，无法在此比较",
    linesAdded: "新增 {added} 行",
    linesRemoved: "删除 {removed} 行",
    crlf: "CRLF",
    lf: "LF",
    none: "末尾无换行",
    moreLines: "显示更多行（还有 {count} 行）",
    moreCharacters: "显示此行的其余部分（{count}）",
  },
});
