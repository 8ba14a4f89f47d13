from typing import Any

from django.contrib import messages
from django.contrib.admin.options import IncorrectLookupParameters
from django.http import HttpRequest
from unfold.views import ChangeList

from core.errors import Refusal
from core.made import Made
from core.models import Import

# Narrows any list to the rows that an import made.
MADE_BY = "made_by_import"


class UncountedList(ChangeList):
    """Fetches a page and one row more, since counting a million rows takes longer than showing fifty."""

    def get_filters_params(self, params: Any = None) -> Any:
        given = super().get_filters_params(params)
        own = {"export", MADE_BY, *self.model_admin.own_parameters()}
        return {name: value for name, value in given.items() if name not in own}

    def get_queryset(self, request: HttpRequest, exclude_parameters: Any = None) -> Any:
        rows = super().get_queryset(request, exclude_parameters)
        if MADE_BY not in request.GET:
            return rows
        number = request.GET[MADE_BY]
        upload = Import.objects.filter(id=number).first() if number.isdecimal() and len(number) < 18 else None
        if upload is None:
            raise IncorrectLookupParameters
        return rows.filter(pk__in=Made(upload.made).ids(self.model))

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
