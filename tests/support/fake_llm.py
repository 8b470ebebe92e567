"""An OpenAI-compatible chat endpoint that says what a test tells it to."""

import json

from support.fake_http import FakeServer, Reply


def completion(content, finish="stop", tokens=500):
    choice = {"message": {"role": "assistant", "content": content}, "finish_reason": finish}
    return Reply(200, {"choices": [choice], "usage": tokens and {"total_tokens": tokens}})


def suggesting(*memories):
    return json.dumps({"memories": memories})


def echoed(turns):
    return suggesting(*({"quote": turn, "text": turn, "kind": "fact", "scope": "project"} for turn in turns))


class FakeLlm(FakeServer):
    def __init__(self):
        self.replies = []
        """Given out first, in order."""
        self.model = lambda turns: completion(echoed(turns))
        super().__init__()

    @property
    def asked(self):
        """The turns of each request."""
        return [json.loads(request.body["messages"][-1]["content"]) for request in self.requests]

    def answer(self, request):
        if request.path != "/v1/chat/completions":
            return Reply(404)
        return self.replies.pop(0) if self.replies else self.model(json.loads(request.body["messages"][-1]["content"]))
