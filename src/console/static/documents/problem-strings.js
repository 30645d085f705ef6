import { translator } from "../i18n/language.js";

const t = translator({
  en: {
    knowledge_base_not_found: "That knowledge base does not exist.",
    knowledge_base_exists: "A knowledge base with that name already exists.",
    document_not_found: "That document does not exist, or is in the trash.",
    unsupported_document: "This kind of file cannot be read.",
    empty_document: "A document cannot be empty.",
    no_text: "The file holds no text. It may be a scan.",
    encrypted_document: "The file needs a password. Remove it and add the file again.",
    damaged_document: "The file is damaged, or is not what its name says.",
    undecodable_text: "The file is not readable text. Save it as UTF-8.",
    conversion_too_costly: "The file is too complex to convert. Try splitting it.",
  },
  zh: {
    knowledge_base_not_found: "该知识库不存在。",
    knowledge_base_exists: "已存在同名知识库。",
    document_not_found: "该文档不存在或已在回收站中。",
    unsupported_document: "不支持此文件类型。",
    empty_document: "文档不能为空。",
    no_text: "文件中没有文字，可能是扫描件。",
    encrypted_document: "文件已加密，请去除密码后重新添加。",
    damaged_document: "文件已损坏，或内容与扩展名不符。",
    undecodable_text: "无法识别文件编码，请另存为 UTF-8。",
    conversion_too_costly: "文件过于复杂，无法转换，请尝试拆分。",
  },
});

/** Rethrows, with a translated message if the problem is one that only documents have. */
export function inOwnWords(problem) {
  if (t.has(problem.code)) problem.message = t(problem.code);
  throw problem;
}
