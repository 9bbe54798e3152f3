import secrets
import uuid
from typing import Any

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from inference.events import AGGREGATE, ALL_VOICES
from inference.thread import Turn


def new_seed() -> int:
    return secrets.randbits(31)


def search_words(text: str) -> list[str]:
    """Each word once. Python folds their case, as the databases do so slowly, or for ASCII only."""
    return list(dict.fromkeys(text.casefold().split()))


def searchable(question: str, primary: str | None = None) -> str:
    return " ".join(search_words(f"{question} {primary or ''}"))


class ConsultationQuerySet(models.QuerySet["Consultation"]):
    def open(self) -> "ConsultationQuerySet":
        return self.filter(state__in=Consultation.OPEN)

    def awaited(self) -> "ConsultationQuerySet":
        """The open ones whose primary answer is still to come."""
        settled = Answer.objects.filter(
            consultation=models.OuterRef("pk"), voice=AGGREGATE, status__in=Answer.SETTLED
        )
        return self.open().filter(~models.Exists(settled))

    def asked(self) -> "ConsultationQuerySet":
        """Without the what-ifs, which belong to their originals."""
        return self.filter(original=None)

    def queued(self) -> "ConsultationQuerySet":
        return self.filter(state=Consultation.State.QUEUED).order_by("queued_at")

    def search(self, words: str) -> "ConsultationQuerySet":
        """Those with every word in the question or the primary answer, in any letter case."""
        return self.filter(*(models.Q(search_text__contains=word) for word in search_words(words)))

    def with_primary(self) -> models.QuerySet[Any]:
        primary = Answer.objects.filter(consultation=models.OuterRef("pk"), voice=AGGREGATE)
        return self.annotate(primary=models.Subquery(primary.values("text")))

    def update(self, **fields: Any) -> int:
        """Every change of state comes through here, so none can leave the search text behind.

        It takes in the primary answer only at the end, when no word can still be withheld.
        """
        state = fields.get("state")
        if state not in (None, Consultation.State.RUNNING):
            for pk, question, primary in self.with_primary().values_list("pk", "question", "primary"):
                text = searchable(question, None if state in Consultation.OPEN else primary)
                Consultation.objects.filter(pk=pk).update(search_text=text)
        return super().update(**fields)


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
    # The question and primary answer in one column, so that one index can match every word of a search.
    search_text = models.TextField(blank=True, editable=False)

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
        indexes = [
            models.Index(fields=["state", "queued_at"]),
            *(models.Index(fields=[name, "-created_at"]) for name in ("user", "state", "flag", "base_model")),
        ]

    def __str__(self) -> str:
        return f"Consultation {self.pk}"  # Not the question: admin pages and logs show this.

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.search_text = self.search_text or searchable(self.question)
        super().save(*args, **kwargs)

    def get_absolute_url(self) -> str:
        return reverse("consultation", args=[self.pk])

    @property
    def is_open(self) -> bool:
        return self.state in self.OPEN

    @property
    def kind(self) -> str:
        if self.original_id:
            return "what-if"
        return "follow-up" if self.follows_id or self.context else "question"

    def ordered_answers(self) -> list["Answer"]:
        return sorted(self.answers.all(), key=lambda answer: ALL_VOICES.index(answer.voice))

    def thread(self) -> list["Consultation"]:
        """Those that this one follows, oldest first."""
        chain, link = [], (self.original or self).follows
        while link:
            chain.append(link)
            link = link.follows
        return chain[::-1]

    @property
    def offers_help(self) -> bool:
        """Whether the site's local emergency help goes with its guidance."""
        return self.flag not in ("", "harm_request")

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
    # These outlive a worker. Only the user's Retry replaces them.
    SETTLED = (Status.DONE, Status.WITHHELD)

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
