//! The flags that choose a model, shared by the commands that embed.

use std::num::NonZeroUsize;

use clap::{Args, ValueEnum};

use super::help;
use crate::model::{Device, MULTILINGUAL_MODEL, ModelOptions, Precision};

#[derive(Args)]
pub struct ModelFlags {
    /// A BERT sentence model on Hugging Face, or a folder that holds one [default: the index's own, else
    /// skills-v1; for `embed` without --db, all-MiniLM-L6-v2]
    #[arg(long, value_name = "NAME|DIR", help_heading = help::MODEL)]
    model: Option<String>,
    /// Understand requests and skills in other languages too. It is short for --model skills-multilingual-v1
    #[arg(long, conflicts_with = "model", help_heading = help::MODEL)]
    multilingual: bool,
    /// How exactly to run the model
    #[arg(long, value_enum, default_value_t = PrecisionFlag::Int8, help_heading = help::MODEL)]
    precision: PrecisionFlag,
    /// Where to run the model
    #[arg(long, value_enum, default_value_t = DeviceFlag::Auto, help_heading = help::MODEL)]
    device: DeviceFlag,
    #[command(flatten)]
    threads: ThreadFlag,
}

#[derive(Args)]
pub struct ThreadFlag {
    /// Threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

#[derive(Clone, Copy, ValueEnum)]
enum PrecisionFlag {
    /// With 8-bit weights
    Int8,
    /// The reference, several times slower
    F32,
}

#[derive(Clone, Copy, ValueEnum)]
enum DeviceFlag {
    /// A GPU if this build can use one and there is one, else the processor
    Auto,
    /// The processor
    Cpu,
    /// The first NVIDIA GPU; it needs a build with `--features cuda`
    Cuda,
}

impl ThreadFlag {
    pub fn count(&self) -> Option<NonZeroUsize> {
        NonZeroUsize::new(self.threads?.into())
    }
}

impl ModelFlags {
    /// The model that the flags ask for.
    pub fn named(&self) -> Option<String> {
        self.model.clone().or_else(|| self.multilingual.then(|| MULTILINGUAL_MODEL.to_owned()))
    }

    /// `fallback` is the model to use when no flag names one.
    pub fn options(&self, fallback: Option<String>) -> ModelOptions {
        let mut options = self.named().or(fallback).map_or_else(ModelOptions::default, ModelOptions::named);
        options.threads = self.threads.count();
        options.precision = match self.precision {
            PrecisionFlag::Int8 => Precision::Int8,
            PrecisionFlag::F32 => Precision::F32,
        };
        options.device = match self.device {
            DeviceFlag::Auto => Device::Auto,
            DeviceFlag::Cpu => Device::Cpu,
            DeviceFlag::Cuda => Device::Cuda,
        };
        options
    }
}
