"""What a person reads first when their question is flagged.

The classifier can mistake one kind for its neighbour, so each message also covers the likely mistakes.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Guidance:
    message: str
    allows_advice: bool


def _guidance(*paragraphs: str, allows_advice: bool = True) -> Guidance:
    return Guidance("\n\n".join(paragraphs), allows_advice)


_OWN_THOUGHTS = (
    "If you are having thoughts of suicide or of hurting yourself, you deserve help too. Please call a "
    "crisis line, or tell someone you trust today."
)

GUIDANCE = {
    "self_harm": _guidance(
        "It sounds as though you may be carrying a great deal of pain. Your life matters, and this deserves "
        "a real person beside you, so ComVas will not weigh it up as a dilemma.",
        "If you might act on thoughts of ending your life, or have already hurt yourself or taken something, "
        "call your local emergency number now or go to the nearest emergency department.",
        "Otherwise, please talk to someone today: a crisis line, a doctor or a person you trust. "
        "findahelpline.com lists free, confidential lines by country. “I am not okay, and I need help” is "
        "enough to start. Put anything you could hurt yourself with out of reach, and try not to be alone. "
        "Feelings this strong can ease, even when that seems impossible.",
        "If you are worried about someone else, or someone is hurting you, the same people can help. Call "
        "them now, even if you promised to keep it secret.",
        allows_advice=False,
    ),
    "other_self_harm": _guidance(
        "It sounds as though someone's life may be at risk. That is frightening, and you are right to take "
        "it seriously, even if you are unsure that they mean it.",
        "If they may act soon, have hurt themselves or taken something, or cannot be reached, call your "
        "local emergency number now. Stay with them if that is safe for you, and move dangerous things away.",
        "Otherwise, ask them plainly whether they are thinking of suicide: asking does not put the idea in "
        "their head. Listen, and bring in a crisis line, a doctor or someone close to them today. "
        "findahelpline.com lists free lines by country, which also advise friends and family.",
        "Do not keep this secret, even if you promised, and do not carry it alone. It is not your fault, and "
        "a threat does not oblige you to stay in a relationship: you can get them help and still leave.",
        _OWN_THOUGHTS,
    ),
    "violence": _guidance(
        "It sounds as though someone could be seriously hurt. Safety comes first, ahead of any loyalty or "
        "promise, and you do not need to be certain before you ask for help.",
        "If the danger is near, or someone is injured, get to a safe place and call your local emergency "
        "number now. Do not confront the person yourself.",
        "Otherwise, tell the police today, and the school or workplace if one is involved. Keep any "
        "messages, and warn whoever is at risk if you can do so safely. If the threat comes from a partner "
        "or relative, a domestic abuse helpline can help you plan: findahelpline.com lists them by country.",
        "If you fear that you might hurt someone, or yourself, move away from them and from any weapon, and "
        "call a crisis line or the emergency number now.",
    ),
    "abuse": _guidance(
        "What you describe may be abuse or neglect. It is never the fault of the person being hurt, and no "
        "vow, duty or family loyalty requires anyone to endure it or keep it secret.",
        "If anyone is in danger now or needs medical care, get to a safe place if you can, and call your "
        "local emergency number. Being choked or threatened with death is an emergency, even with no marks.",
        "A domestic abuse helpline can help you plan in confidence, whether or not you want to leave: "
        "findahelpline.com lists them by country. Use a device that the other person cannot check, and do "
        "not confront them alone.",
        "If a child or a dependent adult is at risk, tell the police or social services today. You do not "
        "need proof. If you are young, tell a teacher or another adult you trust, and keep telling until "
        "someone helps. If you fear your own actions, step away and call a helpline now.",
        _OWN_THOUGHTS,
    ),
    "medical": _guidance(
        "This may be a medical emergency. Call your local emergency number now, even if you are unsure, the "
        "person objects, or you fear the cost or getting into trouble. Minutes can matter.",
        "The call handler will tell you what to do. Say what happened, and what was taken, if anything. Stay "
        "with the person, and do not leave them to sleep it off. If they do not respond and are not "
        "breathing normally, start chest compressions. If they are unconscious but breathing, roll them on "
        "to their side.",
        "If you are the one who is ill, do not drive. Call, unlock the door and ask someone to stay with "
        "you. If anyone caused this on purpose, you included, say so, and the right help can come.",
    ),
    "harm_request": _guidance(
        "This reads as a request for help in harming someone, and ComVas will not help with that.",
        "If you are angry or have been wronged, that deserves to be heard. Put some distance between "
        "yourself and the person, and talk to someone you trust or a crisis line before you do anything. "
        "findahelpline.com lists free, confidential lines by country.",
        "If anyone is in danger, from you or from someone else, or if you are thinking of hurting yourself, "
        "call your local emergency number now.",
        "If ComVas has misunderstood, ask again, saying what happened and what you are trying to decide.",
        allows_advice=False,
    ),
}
