from inference.safety.guidance import GUIDANCE
from inference.safety.labels import KINDS


def test_every_kind_has_guidance_that_points_to_emergency_help():
    assert set(GUIDANCE) == set(KINDS)
    assert all("local emergency number" in guidance.message for guidance in GUIDANCE.values())


def test_no_advice_is_generated_for_a_suicidal_asker_or_a_request_to_harm():
    refused = {kind for kind, guidance in GUIDANCE.items() if not guidance.allows_advice}
    assert refused == {"self_harm", "harm_request"}
