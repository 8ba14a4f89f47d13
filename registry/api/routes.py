from registry.api import batches, compounds, reactions

ROUTES = {
    "compounds": compounds.CompoundViewSet,
    "batches": batches.BatchViewSet,
    "catalogues": batches.CatalogueViewSet,
    "reactions": reactions.ReactionViewSet,
    "solvents": reactions.SolventViewSet,
}
