"""`comvas train`: build the reward models, the agents, the aggregator, personal models and the guesser."""

from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from inference import config
from inference.bundle import find_bundle
from inference.errors import ComvasError
from inference.foundations import FOUNDATION_KEYS
from inference.profile import Profile
from training.data import SHIPPED_TEXT
from training.personal.folder import five_agents


class Command(BaseCommand):
    help = "Train one of the models that ComVas uses. Run it again to resume."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("stage", choices=("rewards", "agents", "aggregator", "all", "personal", "guesser"))
        add("--preset", choices=("smoke", "standard", "paper"), default="standard")
        add("--output", type=Path, help="The run's folder (default: runs/PRESET in the data folder).")
        add("--model", help="A hub name or folder, in place of the preset's base model.")
        add("--questions", type=Path, help="Your own questions: one a line, or a CSV or JSONL file.")
        add("--text", type=Path, help="A folder of samples and corrections to start from.")
        add("--agent", choices=FOUNDATION_KEYS, action="append", help="Train only this agent.")
        add("--profile", action="append", help="For a personal model, such as care=5,fairness=3.")
        add("--rl-steps", type=int, help="GRPO steps for each adapter; 0 leaves the agents' stage two out.")
        add("--seed", type=int, default=0)
        add("--social-chemistry", type=Path, help="social-chem-101.v1.0.tsv, for the reward models.")
        add("--moral-stories", type=Path, help="moral_stories_full.jsonl, for the reward models.")
        add("--moral-stories-test", type=Path, help="Stories to test on (default: a held-out share).")
        add("--mfrc", type=Path, help="The MFRC's CSV, optional, for the reward models.")

    def handle(self, *args: Any, **options: Any) -> None:
        is_personal = options["stage"] == "personal"
        if is_personal != bool(options["profile"]):
            raise CommandError(
                "“personal” and --profile go together: train personal --profile care=5,fairness=3"
            )
        try:
            stages = {"personal": self._train_personal, "guesser": self._train_guesser}
            stages.get(options["stage"], self._train)(options)
        except (ComvasError, OSError) as error:
            raise CommandError(error) from None

    def _train(self, options: dict[str, Any]) -> None:
        # Imported here, so that --help does not wait for torch.
        from accelerate import PartialState

        from training.agents.reinforced import reinforce_agent
        from training.agents.supervised import train_supervised_agents
        from training.aggregator.supervised import train_aggregator

        run, stage = _begin_run(options), options["stage"]
        if stage == "rewards" or (
            stage == "all" and (options["social_chemistry"] or options["moral_stories"])
        ):
            self._train_rewards(run, options)
        elif stage == "all":
            self.stdout.write(
                "No --social-chemistry and --moral-stories: the reward models stay as they are."
            )
        if stage in ("agents", "all"):
            voices = list(dict.fromkeys(options["agent"] or FOUNDATION_KEYS))
            train_supervised_agents(run, voices)
            for voice in voices:
                reinforce_agent(run, voice)
        if stage in ("aggregator", "all"):
            train_aggregator(run)
        if stage != "rewards" and PartialState().is_main_process:
            run.write_bundle()
            self.stdout.write(f"Done. Serve it with COMVAS_MODEL={run.base.name} COMVAS_BUNDLE={run.bundle}")

    def _train_personal(self, options: dict[str, Any]) -> None:
        profiles = [Profile.parse(text) for text in options["profile"]]
        from training.personal.train import personal_settings, train_personal
        from training.presets import PRESETS

        preset = PRESETS[options["preset"]]
        model = _served_model(options)
        own = _folder(options) / "bundle"
        bundle = five_agents(model, config.bundle_folder() or (own if own.exists() else None))
        settings, run = personal_settings(preset, options["rl_steps"]), _begin_run(options | {"model": model})
        for profile in profiles:
            folder = train_personal(run, bundle, profile, settings)
            self.stdout.write(
                f"Done. The personal model, from the agents of {bundle.name}, is in {folder.path}"
            )

    def _train_guesser(self, options: dict[str, Any]) -> None:
        from training.guesser.train import train_guesser

        model = _served_model(options)
        bundle, run = find_bundle(model, config.bundle_folder()), _begin_run(options | {"model": model})
        if options["preset"] != "smoke":
            run = replace(run, preset=replace(run.preset, questions=None))
        self.stdout.write(f"Done. From its next start, the engine uses {train_guesser(run, bundle)}")

    def _train_rewards(self, run: Any, options: dict[str, Any]) -> None:
        from training.rewards.settings import RewardData
        from training.rewards.train import train_rewards

        if not (options["social_chemistry"] and options["moral_stories"]):
            raise CommandError("The reward models need both --social-chemistry and --moral-stories.")
        names = ("social_chemistry", "moral_stories", "moral_stories_test", "mfrc")
        data = RewardData(**{name: options[name] for name in names})
        record = train_rewards(data, replace(run.preset.rewards, seed=run.seed), run.rewards)
        self.stdout.write(f"Reward models in {run.rewards}: {record['scores']}")


def _served_model(options: dict[str, Any]) -> str:
    from training.presets import PRESETS

    usual = PRESETS[options["preset"]].model
    return options["model"] or (config.model_name() if usual == config.DEFAULT_MODEL else usual)


def _folder(options: dict[str, Any]) -> Path:
    return (options["output"] or config.home() / "runs" / options["preset"]).absolute()


def _begin_run(options: dict[str, Any]) -> Any:
    from accelerate import PartialState

    from training.base_model import BaseModel
    from training.presets import PRESETS
    from training.run import Run

    preset, steps, text = PRESETS[options["preset"]], options["rl_steps"], options["text"]
    if (steps or 0) < 0 or not 0 <= options["seed"] < 2**32:
        raise CommandError("--rl-steps and --seed must be 0 or more, and the seed below 2³².")
    if text and not any(text.glob("*.jsonl")):
        raise CommandError(f"{text} is not a folder of .jsonl files.")
    if steps is not None:
        preset = replace(preset, reinforcement=replace(preset.reinforcement, steps=steps))
    if options["questions"] and options["preset"] != "smoke":
        preset = replace(preset, questions=None, aggregator_questions=None)
    run = Run(_folder(options), preset, BaseModel(options["model"] or preset.model), seed=options["seed"])
    if options["questions"]:
        run = replace(run, questions_file=options["questions"])
    uses_packaged_text = options["preset"] == "standard" and not options["model"] and not options["questions"]
    with PartialState().main_process_first():
        run.begin(text or (SHIPPED_TEXT if uses_packaged_text else None))
    return run
