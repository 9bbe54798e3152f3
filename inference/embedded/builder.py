"""A small writer of ONNX graphs whose large weights stay in their .npy files."""

from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from onnx import GraphProto, TensorProto, helper, numpy_helper

_RUNTIME_DOMAIN = "com.microsoft"
_RUNTIME_OPERATORS = {"GroupQueryAttention", "MatMulIntegerToFloat", "QuickGelu"}


class GraphBuilder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._graph = GraphProto(name="comvas")

    def input(self, name: str, dtype: type) -> str:
        self._graph.input.append(helper.make_tensor_value_info(name, _element_type(dtype), None))
        return name

    def output(self, name: str) -> None:
        self._graph.output.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, None))

    def constant(self, value: Any, dtype: type = np.float32) -> str:
        name = f"constant{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(np.asarray(value, dtype), name))
        return name

    def stored(self, name: str) -> str:
        array = np.load(self._folder / f"{name}.npy", mmap_mode="r")
        tensor = self._graph.initializer.add(
            name=name, dims=array.shape, data_type=_element_type(array.dtype), data_location="EXTERNAL"
        )
        for key, value in {"location": f"{name}.npy", "offset": array.offset, "length": array.nbytes}.items():
            tensor.external_data.add(key=key, value=str(value))
        return name

    def node(self, operator: str, inputs: list[str], outputs: list[str], **attributes: Any) -> None:
        domain = _RUNTIME_DOMAIN if operator in _RUNTIME_OPERATORS else ""
        self._graph.node.append(helper.make_node(operator, inputs, outputs, domain=domain, **attributes))

    def fresh_name(self) -> str:
        return f"value{len(self._graph.node)}"

    def __call__(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = self.fresh_name()
        self.node(operator, list(inputs), [name], **attributes)
        return name

    def session(self, threads: int) -> onnxruntime.InferenceSession:
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4  # failures are raised; the log would only repeat them
        options.intra_op_num_threads = threads
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.enable_mem_pattern = False  # it would plan and keep a buffer for every batch shape
        options.add_session_config_entry(
            "session.model_external_initializers_file_folder_path", str(self._folder.resolve())
        )
        options.add_session_config_entry("session.prepack.enable_parallel", "1")
        # The two stages take turns, so neither may keep spinning on the other's cores.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        versions = [helper.make_opsetid("", 23), helper.make_opsetid(_RUNTIME_DOMAIN, 1)]
        model = helper.make_model(self._graph, opset_imports=versions, ir_version=11)
        return onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])


def _element_type(dtype: Any) -> int:
    return helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
