"""A chat model that makes the tool calls it is given. It is slow to import, so do that late."""

from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, ToolMessage


class _ScriptedModel(GenericFakeChatModel):
    def bind_tools(self, tools, **options):
        return self


def scripted(*calls):
    """Each call is a tool's name and its arguments, and takes one turn."""
    turns = [
        AIMessage("", tool_calls=[{"name": name, "args": arguments, "id": f"call{number}"}])
        for number, (name, arguments) in enumerate(calls)
    ]
    return _ScriptedModel(messages=iter([*turns, AIMessage("Done.")]))


def tool_results(messages):
    return [message for message in messages if isinstance(message, ToolMessage)]
