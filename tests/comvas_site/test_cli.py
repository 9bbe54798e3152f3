from tests import served


def test_the_bare_command_says_how_to_start(tmp_path):
    assert "comvas serve" in served.run(tmp_path).stdout


def test_an_answer_prints_on_a_terminal_that_lacks_its_letters(tmp_path):
    result = served.run(tmp_path, "ask", "Should I?", command=served.SCRIPTED, PYTHONIOENCODING="ascii")
    assert "Your answer (Prompted ? scripted)" in result.stdout, result.stderr
