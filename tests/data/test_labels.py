import pytest
from PIL import Image

from tenshot import TenshotError
from tenshot.data.labels import read_labelled

CELEBA = "3\nSmiling Young \n1.jpg  1 -1\n2.jpg -1 -1\nmy 3.jpg -1  1\n"
SHEET = "image_id,Smiling,Young\n1.jpg,1,0\n2.jpg,0,0\nmy 3.jpg,0,1\n"


def indexed(name, table=SHEET):
    lines = zip([name, 0, 1, 7], table.splitlines(), strict=True)
    return "".join(f"{index},{line}\n" for index, line in lines)


def lay_out(root, table, name="list_attr_celeba.txt", pictures="images"):
    (root / pictures).mkdir(parents=True)
    for file in ("1.jpg", "2.jpg", "my 3.jpg"):
        Image.new("RGB", (1, 1)).save(root / pictures / file)
    (root / name).parent.mkdir(exist_ok=True)
    (root / name).write_bytes(table if isinstance(table, bytes) else table.encode())
    return root / name


@pytest.mark.parametrize(
    "table",
    [
        CELEBA,
        CELEBA.removeprefix("3\n") + "\n\n",
        "\ufeff" + CELEBA.replace("\n", "\r\n"),
        CELEBA.replace("\n", "\r"),
        SHEET,
        SHEET.removeprefix("image_id"),
        SHEET.replace(",", ";").replace("\n", ";\r\n") + ";;;\r\n",
        SHEET.replace(",", "\t"),
        SHEET.replace(",", ", "),
        SHEET.replace(",1", ",1.0"),
        SHEET.replace("my 3.jpg", '"images\\my 3.jpg"'),
        SHEET.replace(",1", ",TRUE").replace(",0", ",FALSE"),
        SHEET.replace(",1", ",True").replace(",0", ",False"),
        SHEET.replace(",", ";").replace(";1", ";1,0").replace(";0", ";0,0"),
        SHEET.replace(",", ";").replace("image_id", "image, cropped"),
        "sep=;\r\n" + SHEET.replace(",", ";"),
        "\ufeffsep=|\n" + SHEET.replace(",", "|"),
        SHEET.replace(",1", ",1.000e+00"),
        "3,,\n" + SHEET,
        SHEET.replace("Young", "Young,"),
        "Smiling,file,Young\n1,1.jpg,0\n0,2.jpg,0\n0,my 3.jpg,1",
        SHEET.replace(",", ",,"),
        indexed(""),
        indexed("Unnamed: 0"),
        indexed("id"),
        indexed("", indexed("Unnamed: 0")),
        '"","file","Smiling","Young"\n"1","1.jpg",1,0\n"2","2.jpg",0,0\n"3","my 3.jpg",0,1',
        CELEBA.encode("utf-16"),
        SHEET.replace(",", "\t").encode("utf-16"),
        ("\ufeffsep=,\n" + indexed("")).encode("utf-16-be"),
        SHEET.replace("\n", "\n./", 3),
        SHEET.replace("\n", "\n.\\images\\", 3),
    ],
)
def test_a_table_reads_alike_however_it_was_saved(tmp_path, table):
    data = read_labelled(lay_out(tmp_path, table, "labels.csv"), None)
    assert (data.labels, data.exclusive) == (("Smiling", "Young"), False)
    assert [path.name for path in data.pictures] == ["1.jpg", "2.jpg", "my 3.jpg"]
    assert data.present.tolist() == [[True, False], [False, False], [False, True]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_accents_are_kept(tmp_path, encoding):
    table = SHEET.replace("Smiling", "Lächeln").replace("2.jpg", "café.jpg").encode(encoding)
    table = lay_out(tmp_path, table)
    (tmp_path / "images/2.jpg").rename(tmp_path / "images/cafe\u0301.jpg")  # as macOS spells it
    data = read_labelled(table, None)
    assert (data.labels[0], len(data.pictures)) == ("Lächeln", 3)


def test_a_column_of_remarks_can_be_left_out(tmp_path):
    table = lay_out(tmp_path, SHEET.replace("Young", "Young,Note").replace("0,0", "0,0,blurred"))
    with pytest.raises(TenshotError, match=r"for Note; .* --labels"):
        read_labelled(table, None)
    assert read_labelled(table, ["Young", "Smiling"]).present.tolist() == [[0, 1], [0, 0], [1, 0]]


def test_a_name_may_be_a_whole_path(tmp_path):
    names = SHEET.replace("1.jpg", f"{tmp_path}/images/1.jpg").replace("2.jpg", "../images/2.jpg")
    assert len(read_labelled(lay_out(tmp_path, names, "Anno/labels.csv"), None).pictures) == 3


@pytest.mark.parametrize(
    "partition",
    [
        indexed("", "image_id,partition\n1.jpg,0\n2.jpg,2\nmy 3.jpg,0"),
        "sep=;\n./images/2.jpg;1.0",
    ],
)
def test_pictures_are_held_out_however_the_list_was_saved(tmp_path, partition):
    (tmp_path / "list_eval_partition.csv").write_text(partition, "utf-16")
    data = read_labelled(lay_out(tmp_path, CELEBA), None)
    assert [path.name for path in data.pictures] == ["1.jpg", "my 3.jpg"]


def test_celebas_own_layout_is_read_without_its_held_out_pictures(tmp_path):
    table = lay_out(tmp_path, CELEBA, "Anno/list_attr_celeba.txt", "Img/img_align_celeba")
    (tmp_path / "Eval").mkdir()
    (tmp_path / "Eval" / "list_eval_partition.txt").write_text("1.jpg 0\n2.jpg 2\nmy 3.jpg 0\n")
    for place in (tmp_path, table):
        data = read_labelled(place, ["Young"])
        assert [path.name for path in data.pictures] == ["1.jpg", "my 3.jpg"]
        assert data.present.tolist() == [[False], [True]]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("", "lists no pictures"),
        (bytes(range(256)), "not a table in text"),
        (SHEET.replace("2.jpg", ""), "Line 3 .* no file name"),
        (SHEET.replace("2.jpg,0", "2.jpg,0,1"), "Line 1 .* each label"),
        (SHEET.replace("2.jpg,0", "2.jpg,0.5"), "Line 3 .* '0.5' for Smiling"),
        ("sep=,\n" + indexed("").replace("2.jpg,0", "2.jpg,"), "Line 4 .* '' for Smiling"),
        (CELEBA.replace("2.jpg -1 -1", "2.jpg -1"), "Line 4"),
        (CELEBA.replace("2.jpg -1 -1", "2.jpg -1 -1 1"), "Line 4"),
        (CELEBA.replace("2.jpg -1 -1", "2.jpg -1 yes"), "Line 4 .* 'yes' for Young"),
        (CELEBA.replace("Young", "Very young"), "has 2 values .* names 3 labels"),
        (CELEBA.replace("1.jpg  1 -1", "1.jpg 1"), "Line 3"),
        (CELEBA + "1.jpg -1 -1", "Line 6 .* other labels"),
        (CELEBA.replace("Young", "Smiling"), "a different name for each label"),
        (CELEBA.replace("Young", "Young\0"), "cannot be typed"),
        (CELEBA.replace(".jpg", ".png"), "None of the training pictures"),
        (CELEBA.replace("-1  1", "-1 -1"), "0 of the 3 pictures have Young"),
    ],
)
def test_a_bad_table_is_explained(tmp_path, table, message):
    with pytest.raises(TenshotError, match=message):
        read_labelled(lay_out(tmp_path, table), None)


def test_a_wrong_label_lists_the_right_ones(tmp_path):
    with pytest.raises(TenshotError, match="no label 'Smile'; use Smiling, Young"):
        read_labelled(lay_out(tmp_path, CELEBA), ["Smile"])
    with pytest.raises(TenshotError, match="two or more classes"):
        read_labelled(tmp_path / "images", None)


def test_celeba(data):
    celeba = read_labelled(data / "faces" / "celeba", None)
    assert celeba.present.shape == (5000, 40)
    assert celeba.pictures[0].name == "000021.jpg"
    assert celeba.present[0, celeba.labels.index("Smiling")]
