import { translator } from "../i18n/language.js";

export const t = translator({
  en: {
    knowledge_base_not_found: "That knowledge base does not exist.",
    knowledge_base_exists: "A knowledge base with that name already exists.",
    document_not_found: "That document was moved to the trash, or does not exist.",
    unsupported_document: "This kind of file cannot be read.",
    empty_document: "A document cannot be empty.",
    no_text: "The file holds no text. It may be a scan.",
    encrypted_document: "The file needs a password. Remove it and add the file again.",
    damaged_document: "The file is damaged, or is not what its name says.",
    undecodable_text: "The file is not readable text. Save it as UTF-8.",
    conversion_too_costly: "The file is too complex to convert. Try splitting it.",
    "guest.knowledge_base_not_found":
      "{owner} does not share this knowledge base with you any more.",
    "guest.forbidden": "{owner} lets you read this knowledge base, but not change it.",
    "guest.document_locked": "The document is locked, and only {owner} can unlock it.",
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
    "guest.knowledge_base_not_found": "{owner} 已不再与你共享此知识库。",
    "guest.forbidden": "{owner} 只允许你阅读此知识库，不能修改。",
    "guest.document_locked": "文档已锁定，只有 {owner} 可以解锁。",
  },
});
