"""What each process does with a plan: it makes a trainer, hands it the callbacks, and shares the result."""

from plbert.core.console import tell
from plbert.training.callbacks.base import Callback
from plbert.training.callbacks.display import Display
from plbert.training.callbacks.logs import MetricsLog, Tracker
from plbert.training.callbacks.saves import AfterSave, ReportRefresh
from plbert.training.distributed.devices import Devices
from plbert.training.interrupts import Interrupt, catching_signals
from plbert.training.plan import Plan
from plbert.training.trainer import Trainer, TrainResult


def carry_out(plan: Plan, devices: Devices) -> TrainResult:
    interrupt = Interrupt()
    with catching_signals(interrupt):
        trainer = Trainer(plan, devices)
        if plan.config.minutes and not plan.resumed:
            trainer.fit_into(plan.started + 60 * plan.config.minutes)
        last_step = min(trainer.config.steps, plan.request.stop_at or trainer.config.steps)
        if devices.is_first and trainer.step < last_step:
            tell(_introduction(trainer))
        result = trainer.train(last_step, _callbacks(trainer, plan, last_step) if devices.is_first else [], interrupt)
    result = devices.from_first(lambda: result)
    devices.close()
    return result


def _callbacks(trainer: Trainer, plan: Plan, last_step: int) -> list[Callback]:
    run, config = trainer.run, trainer.config
    return [
        MetricsLog(run, trainer.step),
        Display(config, range(trainer.step + 1, last_step + 1)),
        *(Tracker(name, run, config, trainer.step) for name in config.log.trackers),
        ReportRefresh(run, trainer.mixture, last_step),
        *([AfterSave(run, plan.request.after_save)] if plan.request.after_save else []),
    ]


def _introduction(trainer: Trainer) -> str:
    config, devices, step, sampler = trainer.config, trainer.devices, trainer.train_step, trainer.loader.sampler
    parameters = sum(parameter.numel() for parameter in step.model.encoder.parameters())
    epochs = sampler.epochs(config.steps)
    mix = [
        f"\n  {name}: {corpus.path}, {sampler.shares[name]:.0%} of the mix, {epochs[name]:,.2f} epochs"
        for name, corpus in trainer.mixture.originals.items()
    ]
    once = f", {max(epochs.values()):,.2f} epochs" if len(mix) == 1 else ""
    return (
        f"Training {config.preset} ({parameters / 1e6:.1f}M in the encoder) on {trainer.mixture} in "
        f"{trainer.run.path}: {config.steps:,} steps of {config.batch.phonemes:,} phonemes{once}; "
        f"{devices.count} × {devices.device.type} in {str(step.dtype).removeprefix('torch.')}, "
        f"up to {step.micro_batch:,} phonemes a micro-batch.{'' if once else ''.join(mix)}"
    )
