from seqwarrant.spec.reading.editing import edited, put


def test_an_edit_respells_no_other_value():
    names = "subset: [TRUE, 12_, 007, 1E5, +1, 0x1f, 1.10, 2020-01-01t10:00:00]\n"
    changed = edited(f"{names}r2: 0.8\n", "plan", lambda plan: put(plan, "r2", 0.5))
    assert changed == f"{names}r2: 0.5\n"


def test_a_name_that_looks_like_a_number_is_already_so():
    text = "subset:\n  - 007\n  - TRUE\nwindow: 500\n"
    assert edited(text, "plan", lambda plan: put(plan, "subset", ["007", "TRUE"])) == text
