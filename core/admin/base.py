"""What all of Eudio's admin pages share."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import wraps
from types import MethodType
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.admin.checks import ModelAdminChecks
from django.contrib.admin.options import IncorrectLookupParameters
from django.core.exceptions import PermissionDenied
from django.db.models import PROTECT, Model
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.text import capfirst
from unfold import widgets
from unfold.admin import ModelAdmin
from unfold.decorators import action
from unfold.views import ChangeList

from core import audit
from core.admin import panels
from core.admin.panels import Panel
from core.downloads import typed_download
from core.errors import Refusal

MOST_NAMED = 20
WIDGETS: dict[type[forms.Widget], type[forms.Widget]] = {
    forms.TextInput: widgets.UnfoldAdminTextInputWidget,
    forms.NumberInput: widgets.UnfoldAdminIntegerFieldWidget,
    forms.Textarea: widgets.UnfoldAdminTextareaWidget,
    forms.Select: widgets.UnfoldAdminSelectWidget,
    forms.CheckboxInput: widgets.UnfoldBooleanSwitchWidget,
    forms.ClearableFileInput: widgets.UnfoldAdminFileFieldWidget,
}


def styled(form: forms.BaseForm) -> forms.BaseForm:
    """Dresses a plain Django form in the admin's widgets."""
    for field in form.fields.values():
        if widget := WIDGETS.get(type(field.widget)):
            field.widget = widget(attrs=field.widget.attrs)
            field.widget.is_required = field.required
            if isinstance(field, forms.ChoiceField):
                field.widget.choices = field.choices
    return form


class UncountedList(ChangeList):
    """Fetches a page and one row more, since counting a million rows takes longer than showing fifty."""

    def get_filters_params(self, params: Any = None) -> Any:
        given = super().get_filters_params(params)
        own = {"export", *self.model_admin.own_parameters()}
        return {name: value for name, value in given.items() if name not in own}

    def get_results(self, request: HttpRequest) -> None:
        if not 1 <= self.page_num <= 10**6:
            raise IncorrectLookupParameters
        size = self.list_per_page
        skipped = (self.page_num - 1) * size
        try:
            found = self.model_admin.fetch(request, self.queryset, skipped, size + 1)
        except Refusal as refusal:
            messages.error(request, str(refusal))
            found = []
        self.result_list = found[:size]
        self.result_count = len(self.result_list)
        self.rows_shown = (skipped + 1, skipped + self.result_count)
        self.previous_page = self.page_num > 1 and self.get_query_string({"p": self.page_num - 1})
        self.next_page = len(found) > size and self.get_query_string({"p": self.page_num + 1})
        self.full_result_count, self.paginator = self.result_count, None
        self.show_full_result_count = self.can_show_all = self.multi_page = False
        self.show_admin_actions = True


class Admin(ModelAdmin):
    change_form_template: Any = "core/change_form.html"
    change_list_template: Any = "core/change_list.html"
    list_per_page = 50
    list_disable_select_all = True
    actions: Any = None
    actions_detail: Sequence[str] = ()
    warn_unsaved_form = True
    # Unfold's own checks query the database, and so stop `migrate` on an empty one.
    checks_class = ModelAdminChecks
    # The file types that `export` writes.
    export_types: Sequence[str] = ()

    def panels(self, request: HttpRequest, row: Any) -> Sequence[Panel]:
        """Shown above a stored row's form."""
        return []

    def changes(self, row: Any) -> list[audit.Change] | None:
        return audit.history(self.model, id=row.pk) if hasattr(self.model, "pgh_event_model") else None

    def offers(self, name: str, row: Any) -> bool:
        """Whether one of `actions_detail` makes sense for the row as it stands."""
        return True

    def get_actions_detail(self, request: HttpRequest, object_id: Any) -> list[Any]:
        buttons = super().get_actions_detail(request, object_id)
        row = self.get_object(request, object_id) if buttons else None
        return [button for button in buttons if row and self.offers(button.method.original_function_name, row)]

    def own_parameters(self) -> Sequence[str]:
        """Query parameters of the list that `fetch` handles."""
        return ()

    def fetch(self, request: HttpRequest, queryset: Any, offset: int, limit: int) -> list[Any]:
        return list(queryset[offset : offset + limit])

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        if (file_type := request.GET.get("export", "")) in self.export_types and self.has_view_permission(request):
            # The list itself, shown below, says what is wrong with the filters.
            with suppress(IncorrectLookupParameters, Refusal):
                content = self.export(request, self.get_changelist_instance(request).queryset, file_type)
                return typed_download(str(self.opts.verbose_name_plural), file_type, content)
        return super().changelist_view(request, extra_context)

    def add_operation(self, button: Any) -> None:
        """Lets a higher app put one of its operations on this model's page."""
        setattr(self, button.__name__, MethodType(button, self))
        self.actions_detail = [*self.actions_detail, button.__name__]

    def export(self, request: HttpRequest, queryset: Any, file_type: str) -> Iterable[bytes]:
        """The whole list, as it is filtered."""
        raise NotImplementedError

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ChangeList]:
        return UncountedList

    def found(self, request: HttpRequest, object_id: str) -> Any:
        row = self.get_object(request, object_id)
        if not self.has_view_or_change_permission(request, row):
            raise PermissionDenied
        if row is None:
            raise Http404
        return row

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        if row := kwargs.get("obj"):
            # A form with errors has left its values in the row.
            shown = [] if context["errors"] else self.panels(request, row)
            context |= {"panels": shown, "audited": hasattr(self.model, "pgh_event_model")}
        return super().render_change_form(request, context, *args, **kwargs)

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().changeform_view(request, *args, **kwargs)
        except Refusal as refusal:
            # All was rolled back. The second pass shows the form as it was typed, with the reason on top.
            request.META["eudio.refusal"] = str(refusal)
            return super().changeform_view(request, *args, **kwargs)

    def get_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        form: Any = super().get_form(request, *args, **kwargs)
        if not (reasons := request.META.get("eudio.refusal", "").splitlines()):
            return form

        class Refused(form):
            def clean(self) -> None:
                raise forms.ValidationError(reasons)

        return Refused

    def get_deleted_objects(self, rows: Any, request: HttpRequest) -> Any:
        # Django would name each of the ten thousand results that protect an assay, with two queries for each.
        protecting = {
            one.related_model: one.related_model._base_manager.filter(**{f"{one.field.name}__in": rows}).count()
            for one in self.opts.get_fields(include_hidden=True)
            if getattr(one, "on_delete", None) is PROTECT
        }
        if sum(protecting.values()) <= MOST_NAMED:
            return super().get_deleted_objects(rows, request)
        counts = [f"{model._meta.verbose_name_plural}: {count:,}" for model, count in protecting.items() if count]
        return [], {}, set(), list(map(capfirst, counts))

    def delete_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().delete_view(request, object_id, *args, **kwargs)
        except Refusal as refusal:
            list(messages.get_messages(request))
            messages.error(request, str(refusal))
            return redirect(panels.page_of(self.found(request, object_id)))

    def history_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        row = self.found(request, object_id)
        changes = sorted(self.changes(row) or [], key=lambda change: change.when, reverse=True)
        lines = [(change.when, change.who, change.subject, change.field, change.old, change.new) for change in changes]
        trail = panels.table(["When", "Who", "What", "Change", "Old value", "New value"], lines, "No changes.")
        return self.page(request, f"History of {row}", panels=[Panel("Changes", trail)], original=row)

    def page(self, request: HttpRequest, title: str, template: str = "core/page.html", **context: Any) -> HttpResponse:
        shared = self.admin_site.each_context(request)
        return render(request, template, shared | {"title": title, "opts": self.opts} | context)


class ReadOnlyAdmin(Admin):
    """Rows that services write. Their page consists of panels."""

    fields: Any = ()

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        return []

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


def operation(
    title: str, *, permission: str, icon: str, form: type[forms.Form] = forms.Form, explanation: str = ""
) -> Callable[[Callable[..., Model | HttpResponseBase]], Any]:
    """A button that asks for `form`, then calls the method with the row, if there is one, and the form's values.

    The method returns the row to show next, or a response. Nothing changes on a GET.
    """

    def decorate(method: Callable[..., Model | HttpResponseBase]) -> Any:
        @action(description=title, permissions=[permission], icon=icon, url_path=method.__name__.replace("_", "-"))
        @wraps(method)
        def view(self: Admin, request: HttpRequest, object_id: str | None = None) -> HttpResponseBase:
            rows = [self.found(request, object_id)] if object_id else []
            posted = request.method == "POST"
            asked = styled(form(request.POST, request.FILES) if posted else form(initial=request.GET.dict()))
            if posted and asked.is_valid():
                try:
                    answer = method(self, request, *rows, **asked.cleaned_data)
                    return redirect(panels.page_of(answer)) if isinstance(answer, Model) else answer
                except Refusal as refusal:
                    asked.add_error(None, str(refusal))
            original = rows[0] if rows else None
            return self.page(request, title, form=asked, explanation=explanation, submit=title, original=original)

        return view

    return decorate
