from registry.api import batches, compounds

ROUTES = {
    "compounds": compounds.CompoundViewSet,
    "batches": batches.BatchViewSet,
    "catalogues": batches.CatalogueViewSet,
}
