const picker = document.querySelector("workstead-picker");
const changes = document.querySelector("workstead-changes");
const output = document.querySelector("output");
const on = (id, type, listener) => document.getElementById(id).addEventListener(type, listener);
const message = document.getElementById("message");

function showFailure(error) {
  if (error.name !== "AbortError") output.value = error.message;
}

// A platform gets its user's token from its own server, which asks `POST /v1/tokens`.
on("token", "input", ({ target }) => (picker.token = changes.token = target.value));
// An attachment starts the conversation, perhaps before its title has been typed.
on("message", "input", () => picker.retitle(message.value));
on("send", "click", () => picker.start().catch(showFailure));
on("attachment", "change", ({ target }) => {
  for (const file of target.files) picker.attach(file).catch(showFailure);
});
on("reset", "click", () => {
  picker.reset();
  changes.conversationId = null;
  output.value = message.value = document.getElementById("attachment").value = "";
});

picker.addEventListener("workstead-start", ({ detail: { conversation } }) => {
  output.value = `Started in ${conversation.workdir_path}`;
  changes.conversationId = conversation.id;
});
