from experiments.api import assays, bench, reaction_results, results

ROUTES = {
    "materials": assays.MaterialViewSet,
    "protocols": assays.ProtocolViewSet,
    "assays": assays.AssayViewSet,
    "experiments": bench.ExperimentViewSet,
    "runs": bench.RunViewSet,
    "attachments": bench.AttachmentViewSet,
    "results": results.ResultViewSet,
    "reaction-results": reaction_results.ReactionResultViewSet,
}
