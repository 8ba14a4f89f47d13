"""Fills in a page's form as a browser would, without one."""

from bs4 import BeautifulSoup


class Form:
    """The form as it stands on the page. Sending it later is sending a stale page."""

    def __init__(self, client, address, response=None):
        self.client, self.address = client, address
        self.response = response or client.get(address)
        self.text = BeautifulSoup(self.response.content, "html.parser").get_text(" ")
        self.values = {}
        form = BeautifulSoup(self.response.content, "html.parser").select_one("form.eu-form")
        for field in form.select("input[name], textarea, select") if form else ():
            if field.name == "select":
                self.values[field["name"]] = next((one["value"] for one in field.select("[selected]")), "")
            elif field.name == "textarea":
                self.values[field["name"]] = field.text.removeprefix("\n").replace("\n", "\r\n")
            elif field.get("type") != "checkbox":
                self.values[field["name"]] = field.get("value", "")
            elif field.has_attr("checked"):
                self.values.setdefault(field["name"], []).append(field.get("value", "on"))

    @property
    def is_open(self):
        """Whether the page still shows a form, as it does after a refusal."""
        return bool(self.values)

    def send(self, **typed):
        values = {name: value for name, value in (self.values | typed).items() if value is not None}
        return Form(self.client, self.address, self.client.post(self.address, values, follow=True))


def edit(client, row):
    return Form(client, f"/admin/{row._meta.app_label}/{row._meta.model_name}/{row.pk}/edit/")


def text_of(client, address, **query):
    return " ".join(BeautifulSoup(client.get(address, query).content, "html.parser").get_text(" ").split())
