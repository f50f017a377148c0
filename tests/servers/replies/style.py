"""Replies about people's rules and voices."""


class Style:
    def learn(self, call):
        return {"changes": []}

    def contradiction(self, call):
        return {"number": 0, "older_rule": "", "verdict": "compatible"}

    def voice(self, call):
        return {"traits": ["Writes short, plain sentences.", "Uses the first person plural."]}

    def guide(self, call):
        return {"rules": []}
