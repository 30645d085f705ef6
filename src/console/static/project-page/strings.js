import { translator } from "../i18n/language.js";

export const t = translator({
  en: {
    created: "Created {time}",
    startHere: "New conversation here",
    isDeleted: "This project is deleted. Its files are untouched.",
    isAutomatic:
      "Workstead made this project for one conversation. Promote it to name it, give it instructions and start more conversations in it.",
    instructions: "Instructions",
    noInstructions: "None yet. Agents get a project’s instructions in each of its conversations.",
    editInstructions: "Edit instructions",
    saved: "Instructions saved",
    tooLong: "Instructions can have {limit} characters, and these have {length}.",
    changedMeanwhile:
      "Someone changed the instructions while you were editing, so yours are not saved. This is how yours differ from theirs.",
    overwrite: "Replace theirs with mine",
    discardQuestion: "Discard your changes?",
    conversations: "Conversations",
    noConversations: "No conversations yet.",
    documents: "Documents",
    openDocuments: "Add or search",
    noDocuments: "No documents yet.",
    runs: "Runs",
    directory: "Directory",
  },
  zh: {
    created: "创建于 {time}",
    startHere: "在此项目新建对话",
    isDeleted: "此项目已删除，文件不受影响。",
    isAutomatic:
      "此项目是为单个对话自动创建的。转为正式项目后，可以命名、添加指令，并在其中开始更多对话。",
    instructions: "指令",
    noInstructions: "还没有指令。智能体会在此项目的每个对话中收到这些指令。",
    editInstructions: "编辑指令",
    saved: "指令已保存",
    tooLong: "指令最多 {limit} 个字符，当前为 {length} 个。",
    changedMeanwhile: "在你编辑期间，指令已被他人修改，因此你的内容尚未保存。以下是两者的差异。",
    overwrite: "用我的内容替换",
    discardQuestion: "放弃你的修改？",
    conversations: "对话",
    noConversations: "还没有对话。",
    documents: "文档",
    openDocuments: "添加或搜索",
    noDocuments: "还没有文档。",
    runs: "运行",
    directory: "目录",
  },
});
