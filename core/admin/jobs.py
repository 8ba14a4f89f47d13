from typing import Any

from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString
from unfold.decorators import display

from core import jobs, rights
from core.admin import panels
from core.admin.base import ReadOnlyAdmin
from core.admin.operations import operation
from core.admin.panels import Panel
from core.models import Job

STATE_COLOURS = {"queued": "info", "running": "warning", "done": "success", "failed": "danger"}


def progress_bar(job: Job) -> SafeString:
    return format_html('<progress class="eu-progress" value="{}"></progress>', f"{job.progress:.3f}")


def status(job: Job, *, follow: bool = True) -> SafeString:
    """Keeps itself up to date. At the job's end the page reloads, or with `follow` goes to the result."""
    step = f"{job.progress:.0%} {job.message}" if job.state == Job.State.RUNNING else job.message
    text = panels.facts({"State": job.get_state_display(), "Outcome" if job.finished else "Step": step})
    if job.finished:
        return text
    address = reverse("admin:core_job_status", args=[job.pk]) + ("?follow" if follow else "")
    return format_html(
        '<div hx-get="{}" hx-trigger="every 1s" hx-swap="outerHTML">{}{}</div>', address, progress_bar(job), text
    )


def _has_page(job: Job) -> bool:
    return job.result is not None and admin.site.is_registered(type(job.result))


@admin.register(Job)
class JobAdmin(ReadOnlyAdmin):
    list_display = ["title", "shown_state", "done_so_far", "message", "created_by", "created_at"]
    list_filter = ["state"]
    list_select_related = ["created_by"]

    def get_queryset(self, request: HttpRequest) -> Any:
        listed = request.resolver_match and request.resolver_match.url_name == "core_job_changelist"
        return rights.visible_jobs(request.user).filter(**({"parent": None} if listed else {}))

    @display(description="State", label=STATE_COLOURS, ordering="state")
    def shown_state(self, job: Job) -> str:
        return job.state

    @display(description="Progress")
    def done_so_far(self, job: Job) -> str:
        return progress_bar(job)

    def panels(self, request: HttpRequest, job: Job) -> list[Panel]:
        took = job.finished_at and job.started_at and f"{(job.finished_at - job.started_at).total_seconds():.1f} s"
        details = {
            "Result": panels.link(job.result) if _has_page(job) else None,
            "Asked by": job.created_by,
            "Took": took,
            "Attempts": job.attempts if job.attempts > 1 else None,
        }
        shown = [Panel("Status", panels.join(status(job), panels.facts(details)))]
        return [*shown, Panel("Log", panels.preformatted(job.log))] if job.log else shown

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.status_view)
        return [path("<int:job_id>/status/", view, name="core_job_status"), *super().get_urls()]

    def status_view(self, request: HttpRequest, job_id: int) -> HttpResponse:
        job = self.found(request, str(job_id))
        follow = "follow" in request.GET
        if not job.finished:
            return HttpResponse(status(job, follow=follow))
        if follow and job.result and _has_page(job):
            for line in job.message.splitlines()[:10]:
                messages.info(request, line)
            return HttpResponse(headers={"HX-Redirect": panels.page_of(job.result)})
        return HttpResponse(headers={"HX-Refresh": "true"})

    @operation(
        "Cancel the job",
        permission=rights.may_control,
        icon="cancel",
        offered=lambda job: not job.finished,
        explanation="It stops at its next step. You can run it again later.",
    )
    def cancel(self, request: HttpRequest, job: Job) -> Job:
        jobs.cancel(job=job)
        return job

    @operation(
        "Run again",
        permission=rights.may_control,
        icon="replay",
        offered=lambda job: job.state in (Job.State.FAILED, Job.State.CANCELLED),
        main=True,
        explanation="It starts from the beginning, with the same choices.",
    )
    def retry(self, request: HttpRequest, job: Job) -> Job:
        jobs.retry(job=job)
        return job
