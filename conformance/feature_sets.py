"""Which feature set or extension each test of the suite belongs to."""

BASE, VISION, U1 = "Base", "Vision", "U1"

CASES = {
    BASE: "GraphBase Logging SmokeTestBase TargetBase",
    "Enhanced Vision": """BilateralFilter ControlFlow Copy GraphDelayTensor GraphEnhanced HogCells HogFeatures
        Houghlinesp LBP MatchTemplate Max Min Nonmaxsuppression Tensor TensorEnhanced TensorOp""",
    "Neural networks": """MetaFormatOfNNAndNNEF TensorNN TensorNetworks UserKernelsOfNNAndNNEF
        VxKernelOfNNAndNNEF VxParameterOfNNAndNNEF""",
    "NNEF import": "TensorNNEFImport",
    "Export and import": "ExtensionObject",
    "Pipelining": "GraphPipeline",
    "Streaming": "GraphStreaming",
    "User data": "UserDataObject",
}
FEATURE_SETS = list(dict.fromkeys([BASE, VISION, U1, *CASES]))
_BY_CASE = {case: name for name, cases in CASES.items() for case in cases.split()}


def feature_set(test: str) -> str:
    """The suite marks 1-bit tests by name; a case that no other set lists is part of Vision."""
    return U1 if "_U1_" in test else _BY_CASE.get(test.partition(".")[0], VISION)
