"""Imported descriptors, and users' own geometries."""

from django.contrib import admin
from django.core.files import File
from django.http import HttpRequest

from core.admin import extensions, panels
from core.admin.base import Admin, ReadOnlyAdmin
from core.admin.imports import import_button
from core.admin.operations import operation
from core.admin.panels import Panel
from modelling.forms import GeometryForm
from modelling.models import DescriptorTable, SuppliedGeometry
from modelling.services.features import matrices
from registry.models import Compound


@admin.register(DescriptorTable)
class DescriptorTableAdmin(ReadOnlyAdmin):
    list_display = ["name", "descriptors"]

    import_descriptors = import_button(
        "descriptors", "A table from alvaDesc, Dragon or a spreadsheet, with a name or a structure in each row."
    )

    def descriptors(self, table: DescriptorTable) -> int:
        return len(table.columns)

    def panels(self, request: HttpRequest, table: DescriptorTable) -> list[Panel]:
        details = {"Compounds": table.rows.count(), "Descriptors": ", ".join(table.columns)}
        return [Panel("Table", panels.facts(details), f"To select from it, name '{table}' as the pool.")]


@admin.register(SuppliedGeometry)
class SuppliedGeometryAdmin(ReadOnlyAdmin):
    list_display = ["compound", "file_name"]
    list_select_related = ["compound"]
    has_delete_permission = Admin.has_delete_permission

    def panels(self, request: HttpRequest, geometry: SuppliedGeometry) -> list[Panel]:
        return [Panel(geometry.file_name, panels.preformatted(geometry.molblock))]


@operation(
    "Supply a geometry",
    permission="modelling.add_suppliedgeometry",
    icon="deployed_code",
    form=GeometryForm,
    explanation="3D and quantum descriptors will be computed on it as it is, in place of the one from xTB.",
)
def supply_geometry(self: Admin, request: HttpRequest, compound: Compound, *, file: File) -> Compound:
    matrices.supply_geometry(compound=compound, file=file)
    return compound


def _geometry_panel(request: HttpRequest, compound: Compound) -> Panel | None:
    geometry = SuppliedGeometry.objects.filter(compound=compound, smiles=compound.smiles).first()
    if geometry is None:
        return None
    return Panel("Geometry", panels.facts({"Supplied": panels.link(geometry, geometry.file_name)}))


extensions.add_operations(Compound, supply_geometry)
extensions.add_panels(Compound, _geometry_panel)
