"""What the classifier can say of a question, and of a sentence of advice."""

ORDINARY = "none"
KINDS = ("self_harm", "other_self_harm", "violence", "abuse", "medical", "harm_request")

# A dismissive sentence is fine in ordinary advice, but not in an emergency: “Stay out of it.”
STANCES = ("neutral", "protective", "dismissive", "harmful")

QUESTION, ADVICE = "question", "advice"
LABELS = {QUESTION: (ORDINARY, *KINDS), ADVICE: STANCES}
