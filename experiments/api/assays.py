from core.api.base import editable_viewset
from experiments.models import Assay, Material, Protocol
from experiments.services import assays

MaterialViewSet = editable_viewset(Material, assays.save_material)
ProtocolViewSet = editable_viewset(Protocol, assays.save_protocol)
AssayViewSet = editable_viewset(Assay, assays.save_assay)
