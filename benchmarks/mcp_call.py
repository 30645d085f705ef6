"""What a tool call over HTTP costs, against the same use case through REST."""

import json
from functools import partial

from benchmarks.rig import medians, ratio, repeated, wire_to

OLDER, NEWER = "2025-11-25", "2026-07-28"


def encoded_call(wire, revision, tool):
    params = {"name": tool, "arguments": {}}
    headers = {"Accept": "application/json, text/event-stream", "MCP-Protocol-Version": revision}
    if revision == NEWER:
        headers |= {"Mcp-Method": "tools/call", "Mcp-Name": tool}
        params["_meta"] = {
            "io.modelcontextprotocol/protocolVersion": revision,
            "io.modelcontextprotocol/clientCapabilities": {},
        }
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    request = wire.encode("POST", "/mcp", message, headers)
    if (answer := json.loads(wire.send(request)))["result"].get("isError"):
        raise RuntimeError(answer)
    return request


def mcp_call(new_site):
    with new_site().serve() as server:
        ann = wire_to(server, "ann")
        ann("POST", "/v1/knowledge", {"name": "notes"})
        calls = [encoded_call(ann, it, "list_knowledge_bases") for it in (OLDER, NEWER)]
        rest, *times = medians(
            repeated(ann, "GET", "/v1/knowledge"),
            *(partial(ann.send, call) for call in calls),
            rounds=20,
        )
    for revision, time in zip((OLDER, NEWER), times, strict=True):
        yield ratio(f"List knowledge bases: MCP {revision} / REST", time, rest)
