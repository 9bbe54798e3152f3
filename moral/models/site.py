"""What an admin chooses, and what the workers report."""

from datetime import timedelta

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone

from moral.voices import short_model_name


class SiteSettings(models.Model):
    class SignUp(models.TextChoices):
        AUTOMATIC = "automatic", "Open on this computer, closed at a public address"
        OPEN = "open", "Open"
        CLOSED = "closed", "Closed"

    sign_up = models.CharField("sign-up", max_length=10, choices=SignUp, default=SignUp.AUTOMATIC)
    emergency_help = models.TextField(
        "local emergency help",
        blank=True,
        max_length=2000,
        help_text="Your users’ emergency number and helplines, one a line. "
        "Shown with the safety guidance and on the help page.",
    )
    retention_days = models.PositiveIntegerField(
        "keep consultations for (days)",
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(36500)],
        help_text="Older ones are deleted for good, starting as soon as you save. Empty keeps them all.",
    )
    questions_per_hour = models.PositiveIntegerField(
        default=60, validators=[MinValueValidator(1)], help_text="For each user. A retry counts as one."
    )
    open_consultations = models.PositiveIntegerField(
        default=3,
        validators=[MinValueValidator(1)],
        help_text="How many questions one user may have waiting or being answered.",
    )
    queue_limit = models.PositiveIntegerField(
        default=200,
        validators=[MinValueValidator(1)],
        help_text="How many questions may wait in all. Past that, a new one is politely refused.",
    )
    personal_models = models.BooleanField(
        default=False,
        help_text="Let users train a model for a profile. Each needs a GPU, or hours and about 12 GB.",
    )

    class Meta:
        verbose_name = verbose_name_plural = "site settings"
        default_permissions = ("change",)

    def __str__(self) -> str:
        return "Site settings"

    @classmethod
    def load(cls) -> "SiteSettings":
        return cls.objects.get_or_create(pk=1)[0]

    @property
    def sign_up_is_open(self) -> bool:
        if self.sign_up == self.SignUp.AUTOMATIC:
            return not settings.PUBLIC_ORIGIN
        return self.sign_up == self.SignUp.OPEN


class WorkerStatus(models.Model):
    """A worker's latest report, from which a web process knows whether a question can be answered."""

    SILENCE = timedelta(seconds=30)

    name = models.CharField(primary_key=True, max_length=300)
    base_models = models.JSONField(default=list)
    problem = models.TextField(blank=True)
    seen_at = models.DateTimeField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.name

    @classmethod
    def alive(cls) -> models.QuerySet["WorkerStatus"]:
        return cls.objects.filter(seen_at__gt=timezone.now() - cls.SILENCE)

    @classmethod
    def outage(cls, **among: str) -> str:
        """Why no question can be answered now, or nothing if one can."""
        problems = list(cls.alive().filter(**among).values_list("problem", flat=True))
        if not problems:
            return "No model is running at the moment. Try again shortly."
        return problems[0] if all(problems) else ""

    @classmethod
    def running_models(cls) -> set[str]:
        return {name for worker in cls.alive() for name in worker.base_models}


class BaseModel(models.Model):
    """A model that users may choose for the two baselines. Workers add those that they can run."""

    name = models.CharField(max_length=300, unique=True, help_text="As the engine names it.")
    label = models.CharField(max_length=80, blank=True, help_text="What users see. Empty shows the name.")
    offered = models.BooleanField(
        default=True, help_text="With none offered, the baselines come from the agents’ own base model."
    )
    position = models.PositiveSmallIntegerField(default=0, help_text="The lowest is chosen by default.")

    class Meta:
        ordering = ["position", "pk"]

    def __str__(self) -> str:
        return self.label or short_model_name(self.name)

    @classmethod
    def on_offer(cls) -> models.QuerySet["BaseModel"]:
        return cls.objects.filter(offered=True, name__in=WorkerStatus.running_models())


class Tally(models.Model):
    """A running total for the metrics. All processes share it, and it outlives what it counts."""

    metric = models.CharField(max_length=60)
    label = models.CharField(max_length=40, blank=True)
    count = models.PositiveBigIntegerField(default=0)
    seconds = models.FloatField(default=0)

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["metric", "label"], name="one_tally_per_label")]

    def __str__(self) -> str:
        return f"{self.metric} {self.label}"
