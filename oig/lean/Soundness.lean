/-!
## 3. Soundness

This part is the same in every file. A certificate is a table, which is a learner, and a witness,
which is a set of labellings. The table's errors are computed one by one. On the witness, the
labellings that agree outside a slot share one prediction there, and so at most one hit. That
bounds the mean error of any learner from below, and some labelling is no better than the mean.
-/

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

end Sums

/-! ### Certificates

Search trees and fingerprints only make look-ups quick. Nothing is assumed about their order or
their collisions: a bad tree can fail the check, but cannot pass it wrongly. -/

inductive SearchTree where
  | nil
  | node (key : Nat) (entry : List Nat) (left right : SearchTree)

def SearchTree.find : SearchTree → Nat → Option (List Nat)
  | nil, _ => none
  | node key entry left right, wanted =>
    bif Nat.beq wanted key then some entry
    else bif Nat.ble wanted key then left.find wanted else right.find wanted

def SearchTree.entries : SearchTree → List (List Nat)
  | nil => []
  | node _ entry left right => left.entries ++ entry :: right.entries

theorem SearchTree.mem_of_find {tree : SearchTree} {key : Nat} {entry : List Nat}
    (found : tree.find key = some entry) : entry ∈ tree.entries := by
  induction tree <;> grind [find, entries]

structure Certificate where
  /-- It varies the fingerprints. -/
  salt : Nat
  /-- By the fingerprint of what a learner sees: the odds of each label. -/
  table : SearchTree
  /-- The hard labellings, each under its `numeral`. -/
  witness : SearchTree

/-! ### The upper bound: the table is a symmetric learner -/

/-- A number that depends only on the test point and on the multiset of examples. -/
def fingerprint (salt k test : Nat) (examples : List (Nat × Nat)) : Nat :=
  let scramble (x label : Nat) := (salt + x * (k + 1) + label) ^ 17 % 2305843009213693951
  scramble test k + (examples.map fun (x, label) => scramble x label).sum

/-- Odds as chances. If all are 0, the labels are equally likely. -/
def normalize (k : Nat) (odds : List Nat) (label : Nat) : Rat :=
  let total := sumOver (List.range k) fun l => (odds.getD l 0 : Nat)
  if total = 0 then 1 / k else (odds.getD label 0 : Nat) / total

theorem div_nonneg {a b : Rat} (ha : 0 ≤ a) (hb : 0 ≤ b) : 0 ≤ a / b := by
  rw [Rat.div_def]
  by_cases zero : b = 0
  · simp [zero]
  · exact Rat.mul_nonneg ha (Rat.le_of_lt (Rat.inv_pos.mpr (by grind)))

theorem normalize_nonneg (k : Nat) (odds : List Nat) (label : Nat) :
    0 ≤ normalize k odds label := by
  simp only [normalize]
  split
  · exact div_nonneg (by decide) Rat.natCast_nonneg
  · exact div_nonneg Rat.natCast_nonneg (sumOver_nonneg fun _ => Rat.natCast_nonneg)

theorem normalize_total {k : Nat} (hk : 0 < k) (odds : List Nat) :
    sumOver (List.range k) (normalize k odds) = 1 := by
  have : (0 : Rat) < k := Rat.natCast_pos.mpr hk
  unfold normalize
  by_cases zero : sumOver (List.range k) (fun l => (odds.getD l 0 : Nat)) = 0
  · simp only [zero, if_true, sumOver_const, List.length_range]
    grind
  · simp only [zero, if_false, sumOver_div]
    grind

def Certificate.learner (C : Certificate) (k : Nat) (hk : 0 < k) : Learner k where
  chance sample slot others :=
    let seen := fingerprint C.salt k (sample[slot]?.getD 0) ((sample.eraseIdx slot).zip others)
    normalize k ((C.table.find seen).getD [])
  nonneg _ _ _ _ := normalize_nonneg ..
  total _ _ _ := normalize_total hk _

theorem Certificate.symmetric (C : Certificate) (P : Problem) (hk : 0 < P.k) :
    P.Symmetric (C.learner P.k hk) := by
  intro i j others others' samePoint sameExamples
  simp only [learner, fingerprint, samePoint, (sameExamples.map _).sum_nat]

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

/-- A labelling, read in base `k`. -/
def numeral (k : Nat) (y : List Nat) : Nat := y.foldl (fun high label => high * k + label) 0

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
    - sumOver witness.entries fun y => P.credit y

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
  rw [sumOver_div, sumOver_sub (xs := witness.entries), Rat.div_def, Rat.div_def]
  apply Rat.mul_le_mul_of_nonneg_right (by grind)
  simpa [Rat.div_def] using div_nonneg (a := 1) (b := P.n) (by decide) Rat.natCast_nonneg

/-! ### The soundness theorem -/

instance (P : Problem) (y : List Nat) : Decidable (P.Allows y) := by
  unfold Problem.Allows
  infer_instance

/-- A certificate proves its value. Each hypothesis is a finite computation. -/
theorem Certificate.sound (C : Certificate) {P : Problem} {value : Rat}
    (hasLabels : 0 < P.k)
    (tableAttains : P.vertices.all fun y => P.error (C.learner P.k hasLabels) y ≤ value)
    (witnessNonempty : C.witness.entries ≠ [])
    (witnessSorted : ascending (C.witness.entries.map (numeral P.k)))
    (witnessAllowed : C.witness.entries.all fun y => P.Allows y)
    (witnessDense : C.witness.entries.length * value ≤ unavoidable P C.witness / P.n) :
    P.HasOptimalError value := by
  have allowed : ∀ y ∈ C.witness.entries, P.Allows y := by simpa using witnessAllowed
  have distinct : C.witness.entries.Nodup :=
    (List.pairwise_map.mp (pairwise_of_ascending witnessSorted)).imp (by grind)
  constructor
  · intro A
    have mean := Rat.le_trans witnessDense (unavoidable_le P A distinct allowed)
    obtain ⟨y, member, hard⟩ := exists_ge_mean witnessNonempty mean
    exact ⟨y, allowed y member, hard⟩
  · refine ⟨C.learner P.k hasLabels, C.symmetric P hasLabels, fun y isAllowed => ?_⟩
    simpa using List.all_eq_true.mp tableAttains y (Problem.mem_vertices isAllowed)
