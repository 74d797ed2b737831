/-!
# The optimal leave-one-out error of one class on one sample

Written by oig. Check it with `lean FILE`; it imports nothing. Read parts 1 and 2, and the theorem
on the last lines. Lean checks all that lies between.

## 1. Definitions
-/

set_option autoImplicit false

/-- A point is its position in `points`, and a label its position in `labels`, both from 0. -/
structure Problem where
  points : List String
  labels : List String
  /-- Each gives the label of every point. A number that is no label means "undefined". -/
  hypotheses : List (List Nat)
  /-- The point in each slot. A point may take several slots. -/
  sample : List Nat
  agnostic : Bool

/-- `sumOver xs f` is the sum of `f x` over the `x` in `xs`. `List.range n` is 0, …, n - 1. -/
def sumOver {α : Type} (xs : List α) (f : α → Rat) : Rat := (xs.map f).sum

/-- Any randomized rule on `k` labels. From the sample's points, the slot that is asked and the
labels of the other slots, it gives each label a rational chance of being predicted. -/
structure Learner (k : Nat) where
  chance : (sample : List Nat) → (slot : Nat) → (others : List Nat) → (label : Nat) → Rat
  nonneg : ∀ sample slot others label, 0 ≤ chance sample slot others label
  total : ∀ sample slot others, sumOver (List.range k) (chance sample slot others) = 1

namespace Problem

/-- The number of slots. -/
def n (P : Problem) : Nat := P.sample.length

/-- The number of labels. -/
def k (P : Problem) : Nat := P.labels.length

/-- The hypotheses, restricted to the slots. -/
def restricted (P : Problem) : List (List Nat) :=
  P.hypotheses.map fun h => P.sample.map fun x => h.getD x P.k

/-- The adversary gives each slot a label: freely if agnostic, and else as some hypothesis does. -/
def Allows (P : Problem) (y : List Nat) : Prop :=
  y.length = P.n ∧ (∀ label ∈ y, label < P.k) ∧ (P.agnostic = true ∨ y ∈ P.restricted)

/-- The number of slots on which two labellings differ. -/
def distance : List Nat → List Nat → Nat
  | a :: h, b :: y => (if a = b then 0 else 1) + distance h y
  | _, _ => 0

/-- The mistakes of the best hypothesis: the least distance, which is 0 if not agnostic. -/
def credit (P : Problem) (y : List Nat) : Nat :=
  if P.agnostic then (P.restricted.map (distance · y)).foldr min P.n else 0

/-- The chance that `A` predicts slot `i` of `y` rightly, when that label is withheld. -/
def hit (P : Problem) (A : Learner P.k) (y : List Nat) (i : Nat) : Rat :=
  A.chance P.sample i (y.eraseIdx i) (y.getD i 0)

/-- The expected leave-one-out error of `A` on `y`, less that of the best hypothesis. -/
def error (P : Problem) (A : Learner P.k) (y : List Nat) : Rat :=
  (sumOver (List.range P.n) (fun i => 1 - P.hit A y i) - P.credit y) / P.n

/-- `A` uses only the test point and the multiset of training examples, and so cannot tell the
copies of a point apart. `Perm` says that two lists differ only in their order. -/
def Symmetric (P : Problem) (A : Learner P.k) : Prop :=
  ∀ i j others others', P.sample[i]? = P.sample[j]? →
    ((P.sample.eraseIdx i).zip others).Perm ((P.sample.eraseIdx j).zip others') →
    A.chance P.sample i others = A.chance P.sample j others'

/-- Every learner has error at least `value` on some labelling, and some learner, even a symmetric
one, has error at most `value` on all. -/
def HasOptimalError (P : Problem) (value : Rat) : Prop :=
  (∀ A : Learner P.k, ∃ y, P.Allows y ∧ value ≤ P.error A y) ∧
  (∃ A : Learner P.k, P.Symmetric A ∧ ∀ y, P.Allows y → P.error A y ≤ value)

end Problem
