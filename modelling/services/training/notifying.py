"""Emails the decision on a new model. A job of its own, so that a mail server's failure costs no model."""

from django.conf import settings
from django.core.mail import send_mail

from core import jobs
from core.errors import Refusal
from core.progress import Progress
from modelling.models import TrainedModel
from modelling.services.training import promotion


def announce(model: TrainedModel) -> None:
    if settings.EMAIL_HOST and (recipients := model.assay.schedule.recipients):
        jobs.enqueue(email_decision, title=f"Email the decision on {model}", model_id=model.id, recipients=recipients)


@jobs.kind("email_decision", "Email a decision", jobs.Rights.of("modelling.trainedmodel"), jobs.Queue.SHORT)
def email_decision(progress: Progress, *, model_id: int, recipients: list[str]) -> jobs.Finish:
    model = promotion.all_models().get(id=model_id)
    lines = [
        f"{model} was trained on {model.dataset} with the recipe '{model.recipe}'.",
        model.decision,
        model.verdict,
    ]
    subject = " ".join(f"[Eudio] {model}: {model.decision.partition(':')[0].lower()}".split())
    try:
        send_mail(subject, "\n".join(lines), None, recipients)
    except OSError as error:
        raise Refusal(f"The email could not be sent through {settings.EMAIL_HOST}: {error}.") from error
    return lambda: jobs.Outcome(f"Sent to {', '.join(recipients)}.")
