//! The functions of `GL_KHR_shader_subgroup_*`.

use base::Extension::*;
use base::SubgroupKind::{self, *};
use base::SubgroupSpan::{self, Clustered, Exclusive, Inclusive};
use base::feature::{NEVER, with};
use base::{Barrier, Feature, SubgroupOp, Version};

use super::words::*;
use crate::Action;

const BASIC: Feature = with(SubgroupBasic);
const VOTE: Feature = with(SubgroupVote);
const CORE_VOTE: Feature = NEVER.core_since(Version::Core460);
const BALLOT: Feature = with(SubgroupBallot);
const ARITHMETIC: Feature = with(SubgroupArithmetic);
const CLUSTERED: Feature = with(SubgroupClustered);
const QUAD: Feature = with(SubgroupQuad);

const fn over(span: SubgroupSpan, kind: SubgroupKind) -> Action {
    Action::Subgroup(SubgroupOp { kind, span })
}

const fn whole(kind: SubgroupKind) -> Action {
    over(SubgroupSpan::Whole, kind)
}

super::functions! {
    subgroupBarrier() -> void, BASIC => Action::Barrier(Barrier::SubgroupExecution);
    subgroupMemoryBarrier() -> void, BASIC => Action::Barrier(Barrier::SubgroupMemory);
    subgroupMemoryBarrierBuffer() -> void, BASIC => Action::Barrier(Barrier::SubgroupBuffer);
    subgroupMemoryBarrierImage() -> void, BASIC => Action::Barrier(Barrier::SubgroupImage);
    subgroupMemoryBarrierShared() -> void, BASIC.compute() => Action::Barrier(Barrier::SubgroupShared);
    subgroupElect() -> boolean, BASIC => whole(Elect);

    subgroupAll(value: boolean) -> boolean, VOTE => whole(All);
    subgroupAny(value: boolean) -> boolean, VOTE => whole(Any);
    subgroupAllEqual(value: genAnyType) -> boolean, VOTE => whole(AllEqual);
    allInvocations(value: boolean) -> boolean, CORE_VOTE => whole(All);
    anyInvocation(value: boolean) -> boolean, CORE_VOTE => whole(Any);
    allInvocationsEqual(value: boolean) -> boolean, CORE_VOTE => whole(AllEqual);
    allInvocationsARB(value: boolean) -> boolean, with(GroupVote) => whole(All);
    anyInvocationARB(value: boolean) -> boolean, with(GroupVote) => whole(Any);
    allInvocationsEqualARB(value: boolean) -> boolean, with(GroupVote) => whole(AllEqual);

    subgroupBroadcast(value: genAnyType, id: ignored uint) -> genAnyType, BALLOT => whole(Broadcast);
    subgroupBroadcastFirst(value: genAnyType) -> genAnyType, BALLOT => whole(BroadcastFirst);
    subgroupBallot(value: boolean) -> highp uvec4, BALLOT => whole(Ballot);
    subgroupInverseBallot(value: highp uvec4) -> boolean, BALLOT => whole(InverseBallot);
    subgroupBallotBitExtract(value: highp uvec4, index: ignored uint) -> boolean, BALLOT => whole(BallotBit);
    subgroupBallotBitCount(value: highp uvec4) -> uint, BALLOT => whole(BallotCount);
    subgroupBallotInclusiveBitCount(value: highp uvec4) -> uint, BALLOT => over(Inclusive, BallotCount);
    subgroupBallotExclusiveBitCount(value: highp uvec4) -> uint, BALLOT => over(Exclusive, BallotCount);
    subgroupBallotFindLSB(value: highp uvec4) -> uint, BALLOT => whole(BallotLsb);
    subgroupBallotFindMSB(value: highp uvec4) -> uint, BALLOT => whole(BallotMsb);

    subgroupShuffle(value: genAnyType, id: ignored uint) -> genAnyType, with(SubgroupShuffle) => whole(Shuffle);
    subgroupShuffleXor(value: genAnyType, mask: ignored uint) -> genAnyType, with(SubgroupShuffle) => whole(ShuffleXor);
    subgroupShuffleUp(value: genAnyType, delta: ignored uint) -> genAnyType,
        with(SubgroupShuffleRelative) => whole(ShuffleUp);
    subgroupShuffleDown(value: genAnyType, delta: ignored uint) -> genAnyType,
        with(SubgroupShuffleRelative) => whole(ShuffleDown);
    subgroupRotate(value: genAnyType, delta: ignored uint) -> genAnyType, with(SubgroupRotate) => whole(Rotate);
    subgroupClusteredRotate(value: genAnyType, delta: ignored uint, clusterSize: cluster uint) -> genAnyType,
        with(SubgroupRotate) => over(Clustered, Rotate);

    subgroupQuadBroadcast(value: genAnyType, id: ignored uint) -> genAnyType, QUAD => whole(QuadBroadcast);
    subgroupQuadSwapHorizontal(value: genAnyType) -> genAnyType, QUAD => whole(QuadSwapHorizontal);
    subgroupQuadSwapVertical(value: genAnyType) -> genAnyType, QUAD => whole(QuadSwapVertical);
    subgroupQuadSwapDiagonal(value: genAnyType) -> genAnyType, QUAD => whole(QuadSwapDiagonal);

    subgroupAdd(value: genNumberType) -> genNumberType, ARITHMETIC => whole(Add);
    subgroupMul(value: genNumberType) -> genNumberType, ARITHMETIC => whole(Mul);
    subgroupMin(value: genNumberType) -> genNumberType, ARITHMETIC => whole(Min);
    subgroupMax(value: genNumberType) -> genNumberType, ARITHMETIC => whole(Max);
    subgroupAnd(value: genIUBType) -> genIUBType, ARITHMETIC => whole(And);
    subgroupOr(value: genIUBType) -> genIUBType, ARITHMETIC => whole(Or);
    subgroupXor(value: genIUBType) -> genIUBType, ARITHMETIC => whole(Xor);

    subgroupInclusiveAdd(value: genNumberType) -> genNumberType, ARITHMETIC => over(Inclusive, Add);
    subgroupInclusiveMul(value: genNumberType) -> genNumberType, ARITHMETIC => over(Inclusive, Mul);
    subgroupInclusiveMin(value: genNumberType) -> genNumberType, ARITHMETIC => over(Inclusive, Min);
    subgroupInclusiveMax(value: genNumberType) -> genNumberType, ARITHMETIC => over(Inclusive, Max);
    subgroupInclusiveAnd(value: genIUBType) -> genIUBType, ARITHMETIC => over(Inclusive, And);
    subgroupInclusiveOr(value: genIUBType) -> genIUBType, ARITHMETIC => over(Inclusive, Or);
    subgroupInclusiveXor(value: genIUBType) -> genIUBType, ARITHMETIC => over(Inclusive, Xor);

    subgroupExclusiveAdd(value: genNumberType) -> genNumberType, ARITHMETIC => over(Exclusive, Add);
    subgroupExclusiveMul(value: genNumberType) -> genNumberType, ARITHMETIC => over(Exclusive, Mul);
    subgroupExclusiveMin(value: genNumberType) -> genNumberType, ARITHMETIC => over(Exclusive, Min);
    subgroupExclusiveMax(value: genNumberType) -> genNumberType, ARITHMETIC => over(Exclusive, Max);
    subgroupExclusiveAnd(value: genIUBType) -> genIUBType, ARITHMETIC => over(Exclusive, And);
    subgroupExclusiveOr(value: genIUBType) -> genIUBType, ARITHMETIC => over(Exclusive, Or);
    subgroupExclusiveXor(value: genIUBType) -> genIUBType, ARITHMETIC => over(Exclusive, Xor);

    subgroupClusteredAdd(value: genNumberType, clusterSize: cluster uint) -> genNumberType,
        CLUSTERED => over(Clustered, Add);
    subgroupClusteredMul(value: genNumberType, clusterSize: cluster uint) -> genNumberType,
        CLUSTERED => over(Clustered, Mul);
    subgroupClusteredMin(value: genNumberType, clusterSize: cluster uint) -> genNumberType,
        CLUSTERED => over(Clustered, Min);
    subgroupClusteredMax(value: genNumberType, clusterSize: cluster uint) -> genNumberType,
        CLUSTERED => over(Clustered, Max);
    subgroupClusteredAnd(value: genIUBType, clusterSize: cluster uint) -> genIUBType,
        CLUSTERED => over(Clustered, And);
    subgroupClusteredOr(value: genIUBType, clusterSize: cluster uint) -> genIUBType,
        CLUSTERED => over(Clustered, Or);
    subgroupClusteredXor(value: genIUBType, clusterSize: cluster uint) -> genIUBType,
        CLUSTERED => over(Clustered, Xor);
}
