/-!
## 3. Soundness

This part is the same in every file. A certificate is a table, which is a learner, and a witness,
which is a set of labellings. The table's errors are computed one by one. On the witness, the
labellings that agree outside a slot share one prediction there, and so at most one hit. That
bounds the mean error of any learner from below, and some labelling is no better than the mean.

What runs most often is written with recursors and `Nat.add`, which Lean's kernel evaluates several
times faster than pattern matching and `+`.
-/

noncomputable section

/-! ### Finite sums -/

section Sums
variable {α β : Type} {xs ys : List α} {f g : α → Rat}

@[simp] theorem sumOver_nil : sumOver [] f = 0 := rfl

@[simp] theorem sumOver_cons {x : α} : sumOver (x :: xs) f = f x + sumOver xs f := rfl

theorem sumOver_const (c : Rat) : sumOver xs (fun _ => c) = xs.length * c := by
  induction xs <;> simp <;> grind

theorem sumOver_add : sumOver xs (fun x => f x + g x) = sumOver xs f + sumOver xs g := by
  induction xs <;> simp <;> grind

theorem sumOver_sub : sumOver xs (fun x => f x - g x) = sumOver xs f - sumOver xs g := by
  induction xs <;> simp <;> grind

theorem sumOver_div (c : Rat) : sumOver xs (fun x => f x / c) = sumOver xs f / c := by
  induction xs <;> simp <;> grind

theorem sumOver_append : sumOver (xs ++ ys) f = sumOver xs f + sumOver ys f := by
  induction xs <;> simp <;> grind

theorem sumOver_map (m : β → α) (bs : List β) :
    sumOver (bs.map m) f = sumOver bs fun b => f (m b) := by
  induction bs <;> simp [*]

theorem sumOver_flatMap (m : β → List α) (bs : List β) :
    sumOver (bs.flatMap m) f = sumOver bs fun b => sumOver (m b) f := by
  induction bs <;> simp [sumOver_append, *]

theorem sumOver_swap (bs : List β) (t : α → β → Rat) :
    sumOver xs (fun x => sumOver bs (t x)) = sumOver bs fun b => sumOver xs (t · b) := by
  induction xs <;> simp [sumOver_const, sumOver_add, *]

theorem sumOver_le (h : ∀ x ∈ xs, f x ≤ g x) : sumOver xs f ≤ sumOver xs g := by
  induction xs <;> simp <;> grind

theorem sumOver_congr (h : ∀ x ∈ xs, f x = g x) : sumOver xs f = sumOver xs g :=
  congrArg List.sum (List.map_congr_left h)

theorem sumOver_nonneg (h : ∀ x, 0 ≤ f x) : 0 ≤ sumOver xs f := by
  induction xs <;> simp <;> grind

theorem sumOver_le_of_subset (nonneg : ∀ x, 0 ≤ f x) (distinct : xs.Nodup) (subset : xs ⊆ ys) :
    sumOver xs f ≤ sumOver ys f := by
  induction xs generalizing ys with
  | nil => exact sumOver_nonneg nonneg
  | cons x xs ih =>
    obtain ⟨before, after, rfl⟩ := List.append_of_mem (subset List.mem_cons_self)
    have rest := @ih (before ++ after) (by grind) (by intro z; have := @subset z; grind)
    simp only [sumOver_append, sumOver_cons] at rest ⊢
    grind

/-- Some term is at least the mean. -/
theorem exists_ge_mean {c : Rat} (nonempty : xs ≠ []) (mean : xs.length * c ≤ sumOver xs f) :
    ∃ x ∈ xs, c ≤ f x := by
  induction xs with
  | nil => contradiction
  | cons x xs ih =>
    by_cases c ≤ f x
    · grind
    · have : xs ≠ [] := by rintro rfl; simp at mean; grind
      have := ih this (by simp at mean; grind)
      grind

theorem sumOver_positions (default : α) :
    sumOver (List.range xs.length) (fun i => f (xs.getD i default)) = sumOver xs f := by
  induction xs <;> simp_all [List.range_succ_eq_map, sumOver_map]

/-- `sumOver`, for whole numbers. -/
def tally (xs : List α) (m : α → Nat) : Nat := xs.rec 0 fun x _ rest => Nat.add (m x) rest

@[simp] theorem tally_nil {m : α → Nat} : tally [] m = 0 := rfl

@[simp] theorem tally_cons {m : α → Nat} {x : α} : tally (x :: xs) m = m x + tally xs m := rfl

theorem tally_cast (m : α → Nat) : (tally xs m : Nat) = sumOver xs fun x => (m x : Nat) := by
  induction xs <;> simp [*]

theorem tally_perm (m : α → Nat) (same : xs.Perm ys) : tally xs m = tally ys m := by
  induction same <;> grind [tally_cons]

theorem tally_eraseIdx (m : α → Nat) {i : Nat} (h : i < xs.length) :
    tally (xs.eraseIdx i) m = tally xs m - m xs[i] := by
  suffices tally (xs.eraseIdx i) m + m xs[i] = tally xs m by omega
  induction xs generalizing i with
  | nil => contradiction
  | cons x xs ih => cases i <;> simp <;> grind

end Sums

/-! ### Credits -/

def quickDistance (h : List Nat) : List Nat → Nat :=
  h.rec (fun _ => 0) fun a _ rest y =>
    y.rec 0 fun b y _ => (Nat.beq a b).rec (Nat.succ (rest y)) (rest y)

theorem quickDistance_eq (h y : List Nat) : quickDistance h y = Problem.distance h y := by
  induction h generalizing y with
  | nil => rfl
  | cons a h ih =>
    cases y with
    | nil => rfl
    | cons b y =>
      show ((Nat.beq a b).rec (quickDistance h y + 1) (quickDistance h y) : Nat) = _
      cases same : Nat.beq a b
      · simp [Problem.distance, ih, Nat.ne_of_beq_eq_false same, Nat.add_comm]
      · simp [Problem.distance, ih, Nat.eq_of_beq_eq_true same]

def nearest (rows : List (List Nat)) (n : Nat) (y : List Nat) : Nat :=
  rows.rec n fun h _ least => least.sub (least.sub (quickDistance h y))

theorem nearest_eq (rows : List (List Nat)) (n : Nat) (y : List Nat) :
    nearest rows n y = (rows.map (Problem.distance · y)).foldr min n := by
  induction rows with
  | nil => rfl
  | cons h rows ih =>
    show nearest rows n y - (nearest rows n y - quickDistance h y) = _
    simp only [ih, quickDistance_eq, List.map_cons, List.foldr_cons]
    omega

def Problem.quickCredit (P : Problem) (y : List Nat) : Nat :=
  if P.agnostic then nearest P.restricted P.n y else 0

theorem Problem.quickCredit_eq (P : Problem) (y : List Nat) : P.quickCredit y = P.credit y := by
  simp only [quickCredit, credit, nearest_eq]

/-! ### Certificates

Search trees and fingerprints only make look-ups quick. Nothing is assumed about their order or
their collisions: a bad tree can fail the check, but cannot pass it wrongly. -/

inductive SearchTree where
  | nil
  | node (key : Nat) (entry : List Nat) (left right : SearchTree)

def SearchTree.find (tree : SearchTree) (wanted : Nat) : Option (List Nat) :=
  tree.rec none fun key entry _ _ inLeft inRight =>
    (Nat.beq wanted key).rec ((Nat.ble wanted key).rec inRight inLeft) (some entry)

def SearchTree.entries : SearchTree → List (List Nat)
  | nil => []
  | node _ entry left right => left.entries ++ entry :: right.entries

theorem SearchTree.mem_of_find {tree : SearchTree} {key : Nat} {entry : List Nat}
    (found : tree.find key = some entry) : entry ∈ tree.entries := by
  induction tree with
  | nil => contradiction
  | node own _ left right =>
    simp only [find] at *
    cases same : Nat.beq key own <;> cases less : Nat.ble key own <;> simp_all [entries]

structure Certificate where
  /-- It varies the fingerprints. -/
  salt : Nat
  denominator : Nat
  /-- By the fingerprint of what a learner sees: each label's chance, times the denominator. -/
  table : SearchTree
  /-- The hard labellings, each under its `numeral`. -/
  witness : SearchTree

/-! ### The upper bound: the table is a symmetric learner -/

theorem div_nonneg {a b : Rat} (ha : 0 ≤ a) (hb : 0 ≤ b) : 0 ≤ a / b := by
  rw [Rat.div_def]
  by_cases zero : b = 0
  · simp [zero]
  · exact Rat.mul_nonneg ha (Rat.le_of_lt (Rat.inv_pos.mpr (by grind)))

theorem zip_eraseIdx (xs ys : List Nat) (i : Nat) :
    (xs.eraseIdx i).zip (ys.eraseIdx i) = (xs.zip ys).eraseIdx i := by
  induction xs generalizing ys i <;> cases ys <;> cases i <;> simp [*]

namespace Certificate
variable (C : Certificate)

/-- A number for a point with a label. The test point counts as having the label `k`. A learner's
view is looked up by the sum of these, its fingerprint, which ignores the examples' order. -/
def scramble (k : Nat) (pair : Nat × Nat) : Nat :=
  pair.rec fun x label =>
    (((C.salt.add (x.mul k.succ)).add label).pow 17).mod 2305843009213693951

/-- The table's entry. If that is no distribution, the first label is predicted. -/
def shares (k fingerprint : Nat) : List Nat :=
  let entry := (C.table.find fingerprint).getD []
  bif Nat.beq entry.length k && Nat.beq (tally entry id) C.denominator then entry
  else C.denominator :: List.replicate (k - 1) 0

theorem shares_total {k : Nat} (hk : 0 < k) (fingerprint : Nat) :
    sumOver (List.range k) (fun l => ((C.shares k fingerprint).getD l 0 : Nat))
      = C.denominator := by
  have zeros (m : Nat) : tally (List.replicate m 0) id = 0 := by
    induction m <;> simp [List.replicate_succ, *]
  obtain ⟨length, total⟩ : (C.shares k fingerprint).length = k ∧
      tally (C.shares k fingerprint) id = C.denominator := by
    simp only [shares, Bool.cond_eq_ite]
    split <;> simp_all <;> omega
  have := sumOver_positions (xs := C.shares k fingerprint) (f := fun s => (s : Nat)) 0
  rw [length] at this
  rw [this, ← total, tally_cast]
  rfl

def learner (k : Nat) (positive : 0 < k ∧ 0 < C.denominator) : Learner k where
  chance sample slot others label :=
    let test := C.scramble k (sample[slot]?.getD 0, k)
    let training := tally ((sample.eraseIdx slot).zip others) (C.scramble k)
    ((C.shares k (test + training)).getD label 0 : Nat) / C.denominator
  nonneg _ _ _ _ := div_nonneg Rat.natCast_nonneg Rat.natCast_nonneg
  total _ _ _ := by
    have : (0 : Rat) < C.denominator := Rat.natCast_pos.mpr positive.2
    simp only [sumOver_div, C.shares_total positive.1]
    grind

theorem symmetric (P : Problem) (positive) : P.Symmetric (C.learner P.k positive) := by
  intro i j others others' samePoint sameExamples
  simp only [learner, samePoint, tally_perm _ sameExamples]

/-- The table's error on `y`, in whole numbers until the last step. -/
def error (P : Problem) (y : List Nat) : Rat :=
  let examples := P.sample.zip y
  let all := tally examples (C.scramble P.k)
  let hits := tally examples fun own =>
    let fingerprint := (C.scramble P.k (own.1, P.k)).add (all.sub (C.scramble P.k own))
    (C.shares P.k fingerprint).getD own.2 0
  (P.n - (hits : Nat) / C.denominator - P.quickCredit y) / P.n

theorem error_eq (P : Problem) (positive) {y : List Nat} (length : y.length = P.n) :
    P.error (C.learner P.k positive) y = C.error P y := by
  have slots : (P.sample.zip y).length = P.n := by simp [length, Problem.n]
  simp only [Problem.error, error, P.quickCredit_eq, sumOver_sub, sumOver_const]
  rw [tally_cast, ← sumOver_div, ← sumOver_positions (xs := P.sample.zip y) (0, 0), slots]
  rw [List.length_range, Rat.mul_one]
  congr 3
  apply sumOver_congr
  intro i slot
  have slot : i < P.sample.length := List.mem_range.mp slot
  have inY : i < y.length := length ▸ slot
  simp [Problem.hit, learner, zip_eraseIdx, tally_eraseIdx, slot, inY, slots, Problem.n]

end Certificate

/-- All lists of `n` labels. -/
def words (k : Nat) : Nat → List (List Nat)
  | 0 => [[]]
  | n + 1 => (List.range k).flatMap fun label => (words k n).map (label :: ·)

theorem mem_words {k : Nat} {y : List Nat} (labels : ∀ l ∈ y, l < k) : y ∈ words k y.length := by
  induction y <;> simp_all [words]

/-- A list of the labellings that the adversary may choose. -/
def Problem.vertices (P : Problem) : List (List Nat) :=
  if P.agnostic then words P.k P.n else P.restricted.filter (·.all (· < P.k))

theorem Problem.mem_vertices {P : Problem} {y : List Nat} (allowed : P.Allows y) :
    y ∈ P.vertices := by
  obtain ⟨length, labels, fits⟩ := allowed
  have := mem_words labels
  grind [vertices]

/-! ### The lower bound: each line through the witness has at most one hit -/

/-- A labelling, read in base `k` with its lowest digit first. -/
def numeral (k : Nat) (y : List Nat) : Nat := y.rec 0 fun label _ high => label.add (k.mul high)

def ascending : List Nat → Bool
  | a :: b :: rest => Nat.blt a b && ascending (b :: rest)
  | _ => true

theorem pairwise_of_ascending {xs : List Nat} (h : ascending xs) : xs.Pairwise (· < ·) := by
  fun_induction ascending xs with
  | case1 a b rest ih =>
    obtain ⟨less, tail⟩ : a < b ∧ ascending (b :: rest) := by simpa using h
    have := List.pairwise_cons.mp (ih tail)
    exact List.pairwise_cons.mpr ⟨by grind, ih tail⟩
  | case2 xs short => match xs with
    | [] | [_] => simp
    | a :: b :: rest => exact (short a b rest rfl).elim

/-- A line is a set of labellings that agree outside slot `i`. This lists, of each line that meets
the witness, the member with the least label there. -/
def leaders (k : Nat) (witness : SearchTree) (i : Nat) : List (List Nat) :=
  witness.entries.filter fun y => (List.range (y.getD i 0)).all fun label =>
    witness.find (numeral k (y.set i label)) != some (y.set i label)

theorem exists_leader (k : Nat) {witness : SearchTree} {i : Nat} {y : List Nat}
    (member : y ∈ witness.entries) (slot : i < y.length) :
    ∃ z ∈ leaders k witness i, z.set i (y.getD i 0) = y := by
  induction own : y.getD i 0 using Nat.strongRecOn generalizing y with
  | ind label ih =>
    by_cases leads : y ∈ leaders k witness i
    · exact ⟨y, leads, by subst own; simp [slot]⟩
    · obtain ⟨less, isLess, found⟩ : ∃ less < y.getD i 0,
          witness.find (numeral k (y.set i less)) = some (y.set i less) := by
        simpa [leaders, member] using leads
      obtain ⟨z, leads, sameLine⟩ :=
        ih less (own ▸ isLess) (SearchTree.mem_of_find found) (by simpa) (by simp [slot])
      have := congrArg (·.set i label) sameLine
      exact ⟨z, leads, by subst own; simpa [slot] using this⟩

/-- The hits along a whole line are the chances of one prediction. -/
theorem hits_on_line (P : Problem) (A : Learner P.k) {z : List Nat} {i : Nat}
    (slot : i < z.length) : sumOver ((List.range P.k).map (z.set i)) (P.hit A · i) = 1 := by
  simpa [sumOver_map, Problem.hit, slot, List.eraseIdx_set_eq] using
    A.total P.sample i (z.eraseIdx i)

theorem hits_le_lines (P : Problem) (A : Learner P.k) {witness : SearchTree} {i : Nat}
    (distinct : witness.entries.Nodup) (allowed : ∀ y ∈ witness.entries, P.Allows y)
    (slot : i < P.n) :
    sumOver witness.entries (P.hit A · i) ≤ (leaders P.k witness i).length := by
  have inRange : ∀ y ∈ witness.entries, i < y.length := fun y h => (allowed y h).1 ▸ slot
  let lines := (leaders P.k witness i).flatMap fun z => (List.range P.k).map (z.set i)
  have covered : witness.entries ⊆ lines := by
    intro y member
    obtain ⟨z, leads, onLine⟩ := exists_leader P.k member (inRange y member)
    have : y.getD i 0 < P.k := (allowed y member).2.1 _ (by simp [inRange y member])
    exact List.mem_flatMap.mpr ⟨z, leads, List.mem_map.mpr ⟨_, List.mem_range.mpr this, onLine⟩⟩
  apply Rat.le_trans (sumOver_le_of_subset (fun _ => A.nonneg ..) distinct covered)
  rw [sumOver_flatMap, ← Rat.mul_one (List.length _ : Nat), ← sumOver_const]
  apply sumOver_le
  intro z leads
  have := hits_on_line P A (inRange z (List.mem_filter.mp leads).1)
  simp only [Problem.hit] at this
  grind

/-- The witness's size times its density: mistakes that no learner avoids, less the credits. -/
def unavoidable (P : Problem) (witness : SearchTree) : Rat :=
  sumOver (List.range P.n) (fun i => witness.entries.length - (leaders P.k witness i).length)
    - sumOver witness.entries fun y => P.quickCredit y

theorem unavoidable_le (P : Problem) (A : Learner P.k) {witness : SearchTree}
    (distinct : witness.entries.Nodup) (allowed : ∀ y ∈ witness.entries, P.Allows y) :
    unavoidable P witness / P.n ≤ sumOver witness.entries (P.error A) := by
  have mistakes :
      sumOver (List.range P.n) (fun i => witness.entries.length - (leaders P.k witness i).length)
      ≤ sumOver witness.entries fun y => sumOver (List.range P.n) fun i => 1 - P.hit A y i := by
    rw [sumOver_swap]
    apply sumOver_le
    intro i slot
    have := hits_le_lines P A distinct allowed (List.mem_range.mp slot)
    rw [sumOver_sub, sumOver_const]
    grind
  unfold Problem.error unavoidable
  simp only [P.quickCredit_eq]
  rw [sumOver_div, sumOver_sub (xs := witness.entries), Rat.div_def, Rat.div_def]
  apply Rat.mul_le_mul_of_nonneg_right (by grind)
  simpa [Rat.div_def] using div_nonneg (a := 1) (b := P.n) (by decide) Rat.natCast_nonneg

/-! ### The soundness theorem -/

/-- `Allows`, comparing numerals before lists. -/
def Problem.allows (P : Problem) (y : List Nat) : Bool :=
  y.length == P.n && y.all (· < P.k) &&
    (P.agnostic || P.restricted.any fun h => Nat.beq (numeral P.k h) (numeral P.k y) && h == y)

theorem Problem.of_allows {P : Problem} {y : List Nat} (h : P.allows y) : P.Allows y := by
  simp [allows] at h
  grind [Allows]

/-- A certificate proves its value. Each hypothesis is a finite computation. -/
theorem Certificate.sound (C : Certificate) {P : Problem} {value : Rat}
    (positive : 0 < P.k ∧ 0 < C.denominator)
    (tableAttains : P.vertices.all fun y => C.error P y ≤ value)
    (witnessNonempty : C.witness.entries ≠ [])
    (witnessSorted : ascending (C.witness.entries.map (numeral P.k)))
    (witnessAllowed : C.witness.entries.all P.allows)
    (witnessDense : C.witness.entries.length * value ≤ unavoidable P C.witness / P.n) :
    P.HasOptimalError value := by
  have allowed : ∀ y ∈ C.witness.entries, P.Allows y :=
    fun y member => Problem.of_allows (List.all_eq_true.mp witnessAllowed y member)
  have distinct : C.witness.entries.Nodup :=
    (List.pairwise_map.mp (pairwise_of_ascending witnessSorted)).imp (by grind)
  constructor
  · intro A
    have mean := Rat.le_trans witnessDense (unavoidable_le P A distinct allowed)
    obtain ⟨y, member, hard⟩ := exists_ge_mean witnessNonempty mean
    exact ⟨y, allowed y member, hard⟩
  · refine ⟨C.learner P.k positive, C.symmetric P positive, fun y isAllowed => ?_⟩
    rw [C.error_eq P positive isAllowed.1]
    simpa using List.all_eq_true.mp tableAttains y (Problem.mem_vertices isAllowed)

end
