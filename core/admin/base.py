"""What all of Eudio's admin pages share. A row's page shows it; **Edit** and the operations change it."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.admin.checks import ModelAdminChecks
from django.contrib.admin.options import IncorrectLookupParameters
from django.contrib.admin.widgets import RelatedFieldWidgetWrapper
from django.core.exceptions import PermissionDenied
from django.db.models import PROTECT, Model, Q
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import URLPattern, path, reverse
from django.utils.text import capfirst
from unfold.admin import ModelAdmin

from core import audit
from core.admin import extensions, panels, submitting
from core.admin.edit_form import EditForm, Invalid
from core.admin.lists import UncountedList
from core.admin.operations import Operation
from core.admin.panels import Panel
from core.admin.widgets import styled
from core.downloads import typed_download
from core.errors import Refusal

MOST_NAMED = 20


@dataclass(frozen=True)
class Button:
    title: str
    icon: str
    address: str
    main: bool = False
    new_tab: bool = False


class Admin(ModelAdmin):
    change_list_template: Any = "core/change_list.html"
    list_per_page = 50
    list_disable_select_all = True
    actions: Any = None
    # Unfold's own checks query the database, and so stop `migrate` on an empty one.
    checks_class = ModelAdminChecks
    # The file types that `export` writes.
    export_types: Sequence[str] = ()
    edit_title = "Edit"

    # What a model's admin fills in.

    def panels(self, request: HttpRequest, row: Any) -> Sequence[Panel]:
        """The row's page."""
        return [self.facts(row), *extensions.panels_for(request, row)]

    def facts(self, row: Any, **more: Any) -> Panel:
        """Its editable fields."""
        fields = [
            field for field in self.opts.fields if field.editable and not field.primary_key and field.name != "name"
        ]
        return Panel(capfirst(self.opts.verbose_name), panels.facts(panels.values_of(row, fields) | more))

    def locked_because(self, row: Any) -> str:
        """Why nobody may edit or delete the row as it stands, if so."""
        return ""

    def edit_is_main(self, row: Any) -> bool:
        return False

    def changes(self, row: Any) -> list[audit.Change]:
        return audit.history(self.model, id=row.pk) if hasattr(self.model, "pgh_event_model") else []

    def matching(self, text: str) -> Q | None:
        """What the list's search box finds, unless Django's search of `search_fields` will do."""
        return None

    def own_parameters(self) -> Sequence[str]:
        """Query parameters of the list that `fetch` handles."""
        return ()

    def fetch(self, request: HttpRequest, queryset: Any, offset: int, limit: int) -> list[Any]:
        return list(queryset[offset : offset + limit])

    def export(self, request: HttpRequest, queryset: Any, file_type: str) -> Iterable[bytes]:
        """The whole list, as it is filtered."""
        raise NotImplementedError

    # Addresses and buttons.

    @property
    def operations(self) -> list[Operation]:
        own = [value for value in vars(type(self)).values() if isinstance(value, Operation)]
        return [*own, *extensions.OPERATIONS[self.model]]

    def address(self, name: str, row: Model | None = None) -> str:
        return reverse(f"admin:{self.opts.app_label}_{self.opts.model_name}_{name}", args=[row.pk] if row else [])

    def get_urls(self) -> list[URLPattern]:
        def route(name: str, view: Any, on_list: bool = False) -> URLPattern:
            pattern = f"{'' if on_list else '<int:object_id>/'}{name.replace('_', '-')}/"
            return path(
                pattern, self.admin_site.admin_view(view), name=f"{self.opts.app_label}_{self.opts.model_name}_{name}"
            )

        operations = [route(one.name, partial(self.operation_view, one), one.on_list) for one in self.operations]
        return [route("edit", self.edit_view), *operations, *super().get_urls()]

    def buttons(self, request: HttpRequest, row: Model | None) -> list[Button]:
        """Those of a row's page with its main action first, or without a row those of the list."""
        offered = [
            one
            for one in self.operations
            if one.on_list == (row is None) and one.offered(row) and one.allows(request.user, row)
        ]
        found = [Button(one.title, one.icon, self.address(one.name, row), one.main, one.new_tab) for one in offered]
        if row is None:
            has_own = any(one.name == "add" for one in self.operations)
            plain = Button(f"Add {self.opts.verbose_name}", "add", self.address("add"), main=True)
            found += [plain] if self.has_add_permission(request) and not has_own else []
            return sorted(found, key=lambda button: not button.main)
        is_open = not self.locked_because(row)
        if is_open and self.has_change_permission(request, row):
            found.insert(0, Button(self.edit_title, "edit", self.address("edit", row), self.edit_is_main(row)))
        if hasattr(self.model, "pgh_event_model"):
            found.append(Button("History", "history", self.address("history", row)))
        if is_open and self.has_delete_permission(request, row):
            found.append(Button("Delete", "delete", self.address("delete", row)))
        main = next((button for button in found if button.main), None)
        return sorted(found, key=lambda button: button is not main)

    def found(self, request: HttpRequest, object_id: object) -> Any:
        row = self.get_object(request, str(object_id))
        if not self.has_view_or_change_permission(request, row):
            raise PermissionDenied
        if row is None:
            raise Http404
        return row

    def page(self, request: HttpRequest, title: str, **context: Any) -> HttpResponse:
        shared = self.admin_site.each_context(request) | {"title": title, "opts": self.opts}
        if "form" in context:
            row = context.get("original")
            shared |= {
                "ticket": submitting.ticket(),
                "back": panels.page_of(row) if row else panels.list_of(self.model),
            }
            shared |= {"media": self.media + context["form"].media}
        return render(request, "core/page.html", shared | context)

    # The views.

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> Any:
        return UncountedList

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> tuple[Any, bool]:
        try:
            condition = self.matching(search_term) if search_term.strip() else None
        except Refusal as refusal:
            messages.error(request, str(refusal))
            return queryset.none(), False
        if condition is None:
            return super().get_search_results(request, queryset, search_term)
        return queryset.filter(condition), False

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        if (file_type := request.GET.get("export", "")) in self.export_types and self.has_view_permission(request):
            # The list itself, shown below, says what is wrong with the filters.
            with suppress(IncorrectLookupParameters, Refusal):
                content = self.export(request, self.get_changelist_instance(request).queryset, file_type)
                return typed_download(str(self.opts.verbose_name_plural), file_type, content)
        return super().changelist_view(request, {"buttons": self.buttons(request, None), **(extra_context or {})})

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> Any:
        """Django links every row to this address, so this is the page that shows it."""
        row = self.found(request, object_id)
        if request.method == "POST":
            return self.edit_view(request, row.pk)
        buttons = self.buttons(request, row)
        return self.page(request, str(row), original=row, buttons=buttons, panels=self.panels(request, row))

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        field = super().formfield_for_dbfield(db_field, request, **kwargs)
        if field and db_field.verbose_name.startswith("pH"):
            field.label = db_field.verbose_name  # Django would write PH
        if field and isinstance(field.widget, forms.Textarea):
            field.widget.attrs["rows"] = 2
        if field and isinstance(field.widget, RelatedFieldWidgetWrapper):
            # Its icons would edit the other row in a pop-up.
            field.widget = field.widget.widget
        return field

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> Any:
        if not self.has_add_permission(request):
            raise PermissionDenied
        form_class = self.get_form(request)
        posted = request.method == "POST"
        form = form_class(request.POST) if posted else form_class(initial=request.GET.dict())

        def add() -> HttpResponseBase:
            if not form.is_valid():
                raise Invalid(form)
            self._store(request, form, False)
            messages.success(request, f"Added {form.instance}.")
            return redirect(panels.page_of(form.instance))

        try:
            if posted:
                return submitting.once(request, add, panels.list_of(self.model))
        except Refusal as refusal:
            form.add_error(None, forms.ValidationError(str(refusal).splitlines()))
        except Invalid:
            pass
        return self.page(request, f"Add {self.opts.verbose_name}", form=styled(form), submit="Save")

    def edit_view(self, request: HttpRequest, object_id: int) -> HttpResponseBase:
        row, posted = self.found(request, object_id), request.method == "POST"
        if not self.has_change_permission(request, row):
            raise PermissionDenied
        if not posted and (reason := self.locked_because(row)):
            messages.warning(request, reason)
            return redirect(panels.page_of(row))
        edit = EditForm(self.get_form(request, row, change=True), row, request.POST if posted else None)

        def store(fresh: Model, form: forms.ModelForm) -> None:
            if reason := self.locked_because(fresh):
                raise Refusal(f"{reason}\nNothing is saved, but what you typed is still here.")
            self._store(request, form, True)

        def save() -> HttpResponseBase:
            changed = edit.save(store)
            messages.success(request, f"Saved: {', '.join(changed)}." if changed else "Saved.")
            return redirect(self.page_after_edit(row))

        try:
            if posted:
                return submitting.once(request, save, panels.page_of(row))
        except (Refusal, Invalid) as problem:
            edit.show_again(problem)
        context = {"form": styled(edit.form), "seen": edit.seen_json, "submit": "Save", "original": row}
        return self.page(request, f"Edit {row}", **context)

    def page_after_edit(self, row: Any) -> str:
        return panels.page_of(row)

    def _store(self, request: HttpRequest, form: Any, change: bool) -> None:
        self.save_model(request, form.save(commit=False), form, change)
        form.save_m2m()

    def operation_view(self, operation: Operation, request: HttpRequest, object_id: int | None = None) -> Any:
        row = None if object_id is None else self.found(request, object_id)
        if not operation.allows(request.user, row) or not self.has_view_permission(request):
            raise PermissionDenied
        rows = [row] if row else []
        if operation.form is None:
            try:
                return operation.run(self, request, *rows)
            except Refusal as refusal:
                messages.error(request, str(refusal))
                return redirect(panels.page_of(row) if row else panels.list_of(self.model))
        form_class = operation.form_for(row)
        if request.method == "POST":
            form = form_class(request.POST, request.FILES)
        else:
            form = form_class(initial=(operation.initial(row) if operation.initial else {}) | request.GET.dict())

        def run() -> HttpResponseBase:
            answer = operation.run(self, request, *rows, **form.cleaned_data)
            return redirect(panels.page_of(answer)) if isinstance(answer, Model) else answer

        if form.is_valid():
            try:
                return submitting.once(request, run, panels.list_of(self.model)) if operation.writes else run()
            except Refusal as refusal:
                form.add_error(None, str(refusal))
        return self.page(
            request,
            f"{operation.title}: {row}" if row else operation.title,
            form=styled(form),
            explanation=operation.explanation,
            submit=operation.title,
            original=row,
            preview=operation.preview(request, row) if operation.preview else [],
        )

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
            row = self.get_object(request, object_id)
            if row and self.has_delete_permission(request, row) and (reason := self.locked_because(row)):
                raise Refusal(reason)
            return super().delete_view(request, object_id, *args, **kwargs)
        except Refusal as refusal:
            list(messages.get_messages(request))
            messages.error(request, str(refusal))
            return redirect(panels.page_of(self.found(request, object_id)))

    def history_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        row = self.found(request, object_id)
        changes = sorted(self.changes(row), key=lambda change: change.when, reverse=True)
        lines = [(change.when, change.who, change.subject, change.field, change.old, change.new) for change in changes]
        trail = panels.table(["When", "Who", "What", "Change", "Old value", "New value"], lines, "No changes.")
        return self.page(request, f"History of {row}", panels=[Panel("Changes", trail)], original=row)


class ReadOnlyAdmin(Admin):
    """Rows that only services write."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
