"""One ONNX file from pixels to verdict: the definition, traced around a model's own classifier."""

from dermwave_export.portable.writing import export_portable

__all__ = ["export_portable"]
