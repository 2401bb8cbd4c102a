"""The device, the other processes and what they tell each other.

Any launcher's RANK, LOCAL_RANK and WORLD_SIZE will do. The rest of a saved `accelerate` config has no effect:
precision, compiling and sharding follow from the run's own `hardware` settings.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import timedelta
from typing import TypeVar, cast

import torch
import torch.distributed as dist
from torch import Tensor, nn

from plbert.core.errors import InputError, PlbertError
from plbert.core.files import private_stdout
from plbert.model.devices import default_device

T = TypeVar("T")
SILENT_PEER = timedelta(minutes=10)
# Checking a large corpus can take hours. A peer that has died is noticed at once all the same.
_BUSY_PEER = timedelta(days=1)


@contextmanager
def _stdout_to_stderr() -> Iterator[None]:
    """Some releases of gloo greet on standard output, which would spoil --json."""
    with private_stdout() as original:
        try:
            yield
        finally:
            os.dup2(original.fileno(), 1)


class Devices:
    def __init__(self) -> None:
        self.count, self.device = int(os.environ.get("WORLD_SIZE", 1)), default_device()
        self.rank, local = (int(os.environ.get(name, 0)) if self.count > 1 else 0 for name in ("RANK", "LOCAL_RANK"))
        self.is_first, self.is_first_on_host = self.rank == 0, local == 0
        if self.device.type == "cuda":
            if local >= (visible := torch.cuda.device_count()):
                raise InputError(f"The launcher started more processes on this host than its {visible} GPU(s).")
            self.device = torch.device("cuda", local)
            torch.cuda.set_device(self.device)
            torch.set_float32_matmul_precision("high")  # TF32, for whatever is not in 16 bits
        if self.count > 1:
            self._join()

    def _join(self) -> None:
        missing = [name for name in ("RANK", "MASTER_ADDR", "MASTER_PORT") if name not in os.environ]
        if missing:
            raise InputError(f"WORLD_SIZE is {self.count}, but {missing[0]} is not set. Use torchrun, or --devices.")
        with _stdout_to_stderr():
            if not dist.is_initialized():
                dist.init_process_group("nccl" if self.device.type == "cuda" else "gloo", timeout=SILENT_PEER)
            self._patient = dist.new_group(backend="gloo", timeout=_BUSY_PEER)

    def from_first(self, make: Callable[[], T]) -> T:
        """Runs `make` in the first process, for as long as it takes. All get its result, or all raise its error."""
        if self.count == 1:
            return make()
        try:
            outcome: list[T | PlbertError | None] = [make() if self.is_first else None]
        except PlbertError as error:
            outcome = [error]
        dist.broadcast_object_list(outcome, 0, self._patient)
        if isinstance(outcome[0], PlbertError):
            raise outcome[0]
        return cast(T, outcome[0])

    def wait_for_all(self) -> None:
        """A barrier with no timeout."""
        if self.count > 1:
            dist.barrier(self._patient)

    def all_reduce_sum(self, tensor: Tensor) -> Tensor:
        if self.count > 1:
            dist.all_reduce(tensor)
        return tensor

    def sum_of(self, *values: int) -> list[int]:
        return self._reduce(values, dist.ReduceOp.SUM)

    def all_reduce_max(self, *values: int) -> list[int]:
        return self._reduce(values, dist.ReduceOp.MAX)

    def smallest(self, value: int) -> int:
        return self._reduce((value,), dist.ReduceOp.MIN)[0]

    def _reduce(self, values: tuple[int, ...], operation: "dist.ReduceOp.RedOpType") -> list[int]:
        if self.count == 1:
            return list(values)
        tensor = torch.tensor(values, dtype=torch.int64, device=self.device)
        dist.all_reduce(tensor, operation)
        return tensor.tolist()

    def wrap(self, model: nn.Module, strategy: str) -> nn.Module:
        """The module to call. Its gradients are averaged over the processes."""
        if self.count == 1:
            return model
        if strategy == "ddp":
            ids = [self.device] if self.device.type == "cuda" else None
            return nn.parallel.DistributedDataParallel(model, ids, broadcast_buffers=False)
        from torch.distributed.device_mesh import init_device_mesh
        from torch.distributed.fsdp import fully_shard

        fully_shard(model, mesh=init_device_mesh(self.device.type, (self.count,)))
        return model

    @staticmethod
    def accumulating(model: nn.Module) -> AbstractContextManager[None]:
        """A context in which DDP doesn't synchronise gradients."""
        return model.no_sync() if isinstance(model, nn.parallel.DistributedDataParallel) else nullcontext()

    def close(self) -> None:
        if self.count > 1:
            self.wait_for_all()
            dist.destroy_process_group()
