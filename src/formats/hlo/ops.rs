//! Every opcode, with the operands and attributes that it takes.

use std::sync::OnceLock;

use crate::graph::OpKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arity {
    Exactly(usize),
    AtLeast(usize),
}

macro_rules! ops {
    ($($kind:ident, $arity:expr, $attributes:expr => $($variant:ident $name:literal),+;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Op { $($($variant,)+)* }

        impl Op {
            pub const NAMES: &[&str] = &[$($($name,)+)*];

            pub fn named(name: &str) -> Option<Self> {
                match name { $($($name => Some(Self::$variant),)+)* _ => None }
            }

            pub fn kind(self) -> OpKind {
                match self { $($(Self::$variant)|+ => OpKind::$kind,)* }
            }

            pub fn arity(self) -> Arity {
                use Arity::*;
                match self { $($(Self::$variant)|+ => $arity,)* }
            }

            fn attribute_lists(self) -> &'static [&'static str] {
                match self { $($(Self::$variant)|+ => &$attributes,)* }
            }
        }
    };
}

const DOT: &str = "lhs_contracting_dims rhs_contracting_dims lhs_batch_dims rhs_batch_dims operand_precision";
const WINDOWED: &str = "window feature_group_count batch_group_count operand_precision";
const GROUPS: &str = "replica_groups channel_id";
const GLOBAL: &str = "constrain_layout use_global_device_ids";
const ASYNC: &str = "async_execution_thread output_to_operand_aliasing";

// An attribute that ends in `!` is required.
ops! {
    Input, Exactly(0), ["parameter_replication"] => Parameter "parameter";
    Constant, Exactly(0), [] => Constant "constant";
    Constant, Exactly(0), ["iota_dimension!"] => Iota "iota";

    Elementwise, Exactly(1), ["result_accuracy"] =>
        Acos "acos", Acosh "acosh", Asin "asin", Asinh "asinh", Atanh "atanh", Cbrt "cbrt", Cosine "cosine",
        Cosh "cosh", Erf "erf", Exponential "exponential", ExponentialMinusOne "exponential-minus-one", Log "log",
        LogPlusOne "log-plus-one", Logistic "logistic", Rsqrt "rsqrt", Sine "sine", Sinh "sinh", Sqrt "sqrt",
        Tan "tan", Tanh "tanh";
    Elementwise, Exactly(1), [] =>
        Abs "abs", Ceil "ceil", Convert "convert", CountLeadingZeros "count-leading-zeros", Floor "floor",
        Imag "imag", IsFinite "is-finite", Negate "negate", Not "not", Popcnt "popcnt", Real "real",
        RoundNearestAfz "round-nearest-afz", RoundNearestEven "round-nearest-even", Sign "sign";
    Elementwise, Exactly(1), ["exponent_bits! mantissa_bits!"] => ReducePrecision "reduce-precision";
    Elementwise, Exactly(2), [] =>
        Add "add", And "and", Atan2 "atan2", Complex "complex", Divide "divide", Maximum "maximum",
        Minimum "minimum", Mulhi "mulhi", Multiply "multiply", Or "or", Power "power", Remainder "remainder",
        ShiftLeft "shift-left", ShiftRightArithmetic "shift-right-arithmetic",
        ShiftRightLogical "shift-right-logical", StochasticConvert "stochastic-convert", Subtract "subtract",
        Xor "xor";
    Elementwise, Exactly(2), ["direction! type order"] => Compare "compare";
    Elementwise, Exactly(3), [] => Clamp "clamp", Select "select";
    Elementwise, AtLeast(1), ["to_apply! dimensions"] => Map "map";

    Contraction, AtLeast(2), [DOT, "algorithm"] => Dot "dot";
    Contraction, Exactly(3), [DOT, "lhs_ragged_dims rhs_group_dims"] => RaggedDot "ragged-dot";
    Contraction, Exactly(4), [DOT, "algorithm"] => ScaledDot "scaled-dot";
    Contraction, AtLeast(2), [WINDOWED, "dim_labels! algorithm convolution_kind sparsity_config block_scaling_config"]
        => Convolution "convolution";
    Contraction, Exactly(1), ["fft_type! fft_length!"] => Fft "fft";
    Contraction, Exactly(1), ["lower"] => Cholesky "cholesky";
    Contraction, Exactly(2), ["left_side lower unit_diagonal transpose_a"] => TriangularSolve "triangular-solve";

    Reduction, AtLeast(2), ["dimensions! to_apply!"] => Reduce "reduce";
    Reduction, AtLeast(2), ["window to_apply!"] => ReduceWindow "reduce-window";
    Reduction, Exactly(3), ["window select! scatter!"] => SelectAndScatter "select-and-scatter";
    Reduction, AtLeast(0), ["dimensions! num_carries! to_apply! is_reverse is_associative"] => Scan "scan";
    Reduction, AtLeast(1), ["dimensions! to_apply! is_stable"] => Sort "sort";
    Reduction, Exactly(1), ["k! largest is_stable"] => TopK "topk";
    Reduction, Exactly(3), ["epsilon! feature_index!"] => BatchNormTraining "batch-norm-training";
    Reduction, Exactly(5), ["epsilon! feature_index!"] =>
        BatchNormInference "batch-norm-inference", BatchNormGrad "batch-norm-grad";

    Movement, Exactly(1), [] =>
        Bitcast "bitcast", BitcastConvert "bitcast-convert", Copy "copy", CopyDone "copy-done",
        OptBarrier "opt-barrier";
    Movement, Exactly(1), ["cross_program_prefetch_index"] => CopyStart "copy-start";
    Movement, Exactly(1), ["dimensions"] => Broadcast "broadcast";
    Movement, Exactly(1), ["inferred_dimension"] => Reshape "reshape";
    Movement, AtLeast(1), [] => DynamicReshape "dynamic-reshape";
    Movement, Exactly(1), ["dimensions!"] =>
        Reverse "reverse", Transpose "transpose", GetDimensionSize "get-dimension-size";
    Movement, Exactly(2), ["dimensions!"] => SetDimensionSize "set-dimension-size";
    Movement, AtLeast(1), ["dimensions!"] => Concatenate "concatenate";
    Movement, Exactly(2), ["padding!"] => Pad "pad";
    Movement, Exactly(1), ["slice!"] => Slice "slice";
    Movement, AtLeast(1), ["dynamic_slice_sizes!"] => DynamicSlice "dynamic-slice";
    Movement, AtLeast(2), [] => DynamicUpdateSlice "dynamic-update-slice";
    Movement, Exactly(2), [
        "offset_dims! collapsed_slice_dims! start_index_map! index_vector_dim! slice_sizes!",
        "indices_are_sorted operand_batching_dims start_indices_batching_dims",
    ] => Gather "gather";
    Movement, AtLeast(3), [
        "update_window_dims! inserted_window_dims! scatter_dims_to_operand_dims! index_vector_dim! to_apply!",
        "indices_are_sorted unique_indices input_batching_dims scatter_indices_batching_dims",
    ] => Scatter "scatter";
    Movement, AtLeast(0), [] => Tuple "tuple";
    Movement, Exactly(1), ["index!"] => GetTupleElement "get-tuple-element";
    Movement, Exactly(1), ["domain!"] => Domain "domain";

    Control, AtLeast(0), ["to_apply! is_composite"] => Call "call";
    Control, AtLeast(0), ["kind! calls! output_to_operand_aliasing"] => Fusion "fusion";
    Control, Exactly(1), ["condition! body!"] => While "while";
    Control, AtLeast(2), ["true_computation false_computation branch_computations"] => Conditional "conditional";
    Control, AtLeast(0), [ASYNC, "calls!"] => AsyncStart "async-start";
    Control, AtLeast(1), [ASYNC, "calls"] => AsyncUpdate "async-update";
    Control, AtLeast(1), ["async_execution_thread calls"] => AsyncDone "async-done";
    Control, AtLeast(0), [] => AfterAll "after-all";
    Control, Exactly(2), [] => AddDependency "add-dependency";

    Communication, AtLeast(1), [GROUPS, GLOBAL, "dimensions!"] =>
        AllGather "all-gather", AllGatherStart "all-gather-start";
    Communication, AtLeast(0), [GROUPS, GLOBAL, "to_apply! mode"] =>
        AllReduce "all-reduce", AllReduceStart "all-reduce-start";
    Communication, AtLeast(1), [GROUPS, GLOBAL, "to_apply! dimensions! mode"] => ReduceScatter "reduce-scatter";
    Communication, AtLeast(0), [GROUPS, GLOBAL, "to_apply! has_dynamic_root"] => CollectiveReduce "collective-reduce";
    Communication, AtLeast(1), [GROUPS, "dimensions constrain_layout"] => AllToAll "all-to-all";
    Communication, Exactly(6), [GROUPS, "dimensions"] => RaggedAllToAll "ragged-all-to-all";
    Communication, AtLeast(1), [GROUPS, "has_dynamic_root"] => CollectiveBroadcast "collective-broadcast";
    Communication, AtLeast(0), ["source_target_pairs! channel_id slice_sizes"] =>
        CollectivePermute "collective-permute", CollectivePermuteStart "collective-permute-start";
    Communication, Exactly(1), [] =>
        AllGatherDone "all-gather-done", AllReduceDone "all-reduce-done",
        CollectivePermuteDone "collective-permute-done";
    Communication, Exactly(0), [] => PartitionId "partition-id", ReplicaId "replica-id";
    Communication, Exactly(1), ["infeed_config"] => Infeed "infeed";
    Communication, Exactly(2), ["outfeed_config outfeed_shape"] => Outfeed "outfeed";
    Communication, Exactly(2), ["channel_id is_host_transfer"] => Send "send";
    Communication, Exactly(1), ["channel_id is_host_transfer"] =>
        SendDone "send-done", Recv "recv", RecvDone "recv-done";

    State, Exactly(2), ["distribution!"] => Rng "rng";
    State, AtLeast(1), ["algorithm!"] => RngBitGenerator "rng-bit-generator";
    State, Exactly(0), ["delta!"] => RngGetAndUpdateState "rng-get-and-update-state";

    Other, AtLeast(0), [
        WINDOWED,
        "custom_call_target! dim_labels operand_layout_constraints custom_call_has_side_effect to_apply",
        "called_computations output_to_operand_aliasing padding_type literal schedule api_version",
    ] => CustomCall "custom-call";
}

impl Op {
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    /// Reads `dot-start` as `async-start` around `dot`.
    pub fn named_async(name: &str) -> Option<(Self, Self)> {
        let (wrapped, step) = name.rsplit_once('-')?;
        let step = match step {
            "start" => Self::AsyncStart,
            "update" => Self::AsyncUpdate,
            "done" => Self::AsyncDone,
            _ => return None,
        };
        use Op::*;
        let has_own_pair = |op| matches!(op, AllGather | AllReduce | CollectivePermute | Copy | Recv | Send);
        Some((step, Self::named(wrapped).filter(|&op| !has_own_pair(op))?))
    }

    /// The attributes that this op takes besides those that all do, and whether each is required.
    pub fn attributes(self) -> impl Iterator<Item = (&'static str, bool)> + Clone {
        static SPLIT: [OnceLock<Vec<(&str, bool)>>; Op::NAMES.len()] = [const { OnceLock::new() }; _];
        let split = || {
            let words = self.attribute_lists().iter().flat_map(|list| list.split_ascii_whitespace());
            words.map(|word| word.strip_suffix('!').map_or((word, false), |name| (name, true))).collect()
        };
        SPLIT[self as usize].get_or_init(split).iter().copied()
    }

    /// Whether any op has an attribute of this name.
    pub fn takes_attribute(key: &str) -> bool {
        Self::NAMES.iter().copied().filter_map(Self::named).flat_map(Self::attributes).any(|(name, _)| name == key)
    }

    /// Whether XLA insists that the result's shape is written.
    pub fn needs_shape(self) -> bool {
        use Op::*;
        match self {
            PartitionId | ReplicaId => false,
            AsyncStart | AsyncUpdate | AsyncDone | Bitcast | BitcastConvert | Constant | Convert | CopyStart
            | CopyDone | CustomCall | DynamicReshape | DynamicSlice | DynamicUpdateSlice | Fusion | Iota
            | Parameter | ReducePrecision | Reshape | Slice | StochasticConvert => true,
            _ => matches!(self.kind(), OpKind::Communication | OpKind::State),
        }
    }
}

#[test]
fn every_opcode_is_found_by_its_name() {
    assert_eq!(Op::NAMES.len(), 134);
    assert!(Op::NAMES.iter().all(|&name| Op::named(name).map(Op::name) == Some(name)));
    assert_eq!(Op::named_async("reduce-scatter-done"), Some((Op::AsyncDone, Op::ReduceScatter)));
    assert_eq!(Op::named_async("copy-update"), None);
}
