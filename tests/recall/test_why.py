import pytest

SOURCE = "def total(items):\n    amount = sum(item.price for item in items)\n    return amount\n"
TAX = "def tax(amount):\n    rate = look_up_rate(country)\n    return amount\n"


def names(repo, target, **keywords):
    lines = repo.run("why", target, "--columns=name", **keywords).stdout.splitlines()
    return lines[1:] if lines[0] == "name" else lines[0]


@pytest.fixture
def shop(repo):
    repo.write("src/cart.py", "import decimal\n")
    repo.commit()
    repo.write("src/cart.py", "import decimal\n" + SOURCE)
    repo.add("Total")
    repo.write("src/cart.py", TAX + "import decimal\n" + SOURCE)
    repo.add("Tax")
    repo.write("docs/guide.md", "Read me\n")
    repo.add("Guide")
    return repo


def test_a_file_or_a_folder_from_anywhere(shop):
    assert names(shop, "src/cart.py") == names(shop, "src") == ["Tax", "Total"]
    assert names(shop, "cart.py", cwd="src") == names(shop, shop.root / "src/cart.py") == ["Tax", "Total"]


def test_a_line_that_moved_and_a_line_written_twice(shop):
    writers = [names(shop, f"src/cart.py:{line}") for line in (2, 3, 6, 7)]
    assert writers == [["Tax"], ["Tax"], ["Total"], ["Total"]]


def test_a_line_that_no_entry_wrote_is_not_guessed(shop):
    shop.write("src/cart.py", TAX + "import decimal\n" + SOURCE.replace("price", "cost"))
    assert shop.run("why", "src/cart.py:4", "--no-commits").stdout == "No log entry wrote src/cart.py:4.\n"
    assert names(shop, "src/cart.py:6") == "No log entry wrote src/cart.py:6."
    assert "has 7 lines" in shop.run("why", "src/cart.py:8", code=1).stderr


@pytest.mark.parametrize("is_logged", [True, False])
def test_renames_are_followed(shop, is_logged):
    shop.commit()
    shop.git("mv", "src/cart.py", "src/basket.py")
    shop.add("Rename") if is_logged else shop.commit()
    assert names(shop, "src/basket.py") == ["Rename"] * is_logged + ["Tax", "Total"]
    assert names(shop, "src/basket.py:6") == ["Total"]


def test_code_moved_to_another_file_keeps_its_writer(shop):
    shop.write("src/cart.py", "import decimal\n" + SOURCE)
    shop.write("src/tax.py", TAX)
    shop.add("Split")
    assert names(shop, "src/tax.py:2") == ["Tax"]


def test_a_new_file_under_the_old_name_is_another_file(shop):
    shop.commit()
    shop.git("mv", "src/cart.py", "src/basket.py")
    shop.add("Rename")
    shop.commit()
    shop.write("src/cart.py", "something_else = 1\n")
    shop.add("New cart")
    assert names(shop, "src/basket.py") == ["Rename", "Tax", "Total"]
