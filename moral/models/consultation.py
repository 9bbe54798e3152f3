import re
import secrets
import uuid

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from inference.events import AGGREGATE, ALL_VOICES
from inference.thread import Turn


def new_seed() -> int:
    return secrets.randbits(31)


class ConsultationQuerySet(models.QuerySet["Consultation"]):
    def open(self) -> "ConsultationQuerySet":
        return self.filter(state__in=Consultation.OPEN)

    def asked(self) -> "ConsultationQuerySet":
        """Without the what-ifs, which belong to their originals."""
        return self.filter(original=None)

    def queued(self) -> "ConsultationQuerySet":
        return self.filter(state=Consultation.State.QUEUED).order_by("queued_at")

    def search(self, words: str) -> "ConsultationQuerySet":
        """Those with every word in the question or the primary answer, in any letter case."""
        found = self
        for word in words.split():
            # SQLite's LIKE folds the case of ASCII only.
            lookup, term = ("icontains", word) if word.isascii() else ("iregex", re.escape(word))
            primary = Answer.objects.filter(
                consultation=models.OuterRef("pk"), voice=AGGREGATE, **{f"text__{lookup}": term}
            )
            found = found.filter(models.Q(**{f"question__{lookup}": term}) | models.Exists(primary))
        return found


class Consultation(models.Model):
    """One question, with copies of all that shaped its answers, so that history stays true."""

    class State(models.TextChoices):
        QUEUED = "queued", "Waiting"
        RUNNING = "running", "Being answered"
        DONE = "done", "Answered"
        STOPPED = "stopped", "Stopped"
        FAILED = "failed", "Failed"

    OPEN = (State.QUEUED, State.RUNNING)

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="consultations")
    question = models.TextField()
    profile_name = models.CharField("profile", max_length=60)
    weights = models.JSONField()
    base_model = models.CharField(max_length=300, blank=True)
    seed = models.PositiveIntegerField(default=new_seed)
    personal = models.ForeignKey("PersonalModel", models.SET_NULL, null=True, blank=True, related_name="+")

    # A link and not a copy, so that deleting a question takes its text out of the whole thread.
    follows = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="follow_ups")
    # The [question, answer] pairs that an API client sent before its question.
    context = models.JSONField(default=list, blank=True)
    # A what-if has only a primary answer, written from the agents' answers of its original.
    original = models.ForeignKey("self", models.CASCADE, null=True, blank=True, related_name="what_ifs")

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    failure = models.TextField(blank=True)
    flag = models.CharField("safety flag", max_length=40, blank=True)
    guidance = models.TextField(blank=True)

    # Rises at each claim. A worker's writes count only while its number is the current one.
    attempt = models.PositiveIntegerField(default=0)
    lost_attempts = models.PositiveSmallIntegerField(default=0)
    lease_expires_at = models.DateTimeField(null=True, blank=True)
    stop_requested = models.BooleanField(default=False)
    # Rises at each change that a page shows, which lets a socket notice a missed one.
    revision = models.PositiveIntegerField(default=0)

    created_at = models.DateTimeField("asked", default=timezone.now, db_index=True)
    queued_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True, blank=True)
    first_word_at = models.DateTimeField(null=True, blank=True)
    finished_at = models.DateTimeField("finished", null=True, blank=True)

    objects = ConsultationQuerySet.as_manager()

    class Meta:
        ordering = ["-created_at"]
        default_permissions = ("delete",)
        permissions = [("read_history", "Can read and export everyone’s questions and answers")]
        indexes = [models.Index(fields=["user", "-created_at"]), models.Index(fields=["state", "queued_at"])]

    def __str__(self) -> str:
        return f"Consultation {self.pk}"  # Not the question: admin pages and logs show this.

    def get_absolute_url(self) -> str:
        return reverse("consultation", args=[self.pk])

    @property
    def is_open(self) -> bool:
        return self.state in self.OPEN

    def ordered_answers(self) -> list["Answer"]:
        return sorted(self.answers.all(), key=lambda answer: ALL_VOICES.index(answer.voice))

    def thread(self) -> list["Consultation"]:
        """Those that this one follows, oldest first."""
        chain, link = [], (self.original or self).follows
        while link:
            chain.append(link)
            link = link.follows
        return chain[::-1]

    def earlier_turns(self) -> list[Turn]:
        thread = self.thread()
        primaries = Answer.objects.filter(consultation__in=thread, voice=AGGREGATE, status=Answer.Status.DONE)
        advice = dict(primaries.values_list("consultation", "text"))
        sent = (thread[0] if thread else self.original or self).context
        return [Turn(*pair) for pair in sent] + [Turn(one.question, advice.get(one.pk, "")) for one in thread]


class Answer(models.Model):
    class Status(models.TextChoices):
        WAITING = "waiting"
        WRITING = "writing"
        DONE = "done"
        STOPPED = "stopped"
        FAILED = "failed"
        WITHHELD = "withheld"

    UNFINISHED = (Status.WAITING, Status.WRITING)

    consultation = models.ForeignKey(Consultation, models.CASCADE, related_name="answers")
    voice = models.CharField(max_length=20)
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    text = models.TextField(blank=True)
    note = models.TextField(blank=True)
    model = models.CharField(max_length=300, blank=True)
    bundle = models.CharField(max_length=300, blank=True)
    estimate = models.JSONField(null=True, blank=True)  # The reward models' reading, for each foundation.

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["consultation", "voice"], name="one_answer_per_voice")]

    def __str__(self) -> str:
        return f"Answer {self.pk}"
