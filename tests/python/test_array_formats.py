"""Limn reads what zarr-python, h5py and NumPy write, and they read what Limn writes."""

import json

import h5py
import nibabel as nib
import numcodecs
import numpy as np
import pytest
import zarr
from ome_zarr_models import open_ome_zarr
from zarr import codecs

SHAPE, CHUNKS = (5, 7, 9), (2, 4, 4)


def values(dtype="uint16", shape=SHAPE):
    return np.random.default_rng(1).integers(0, 2 if dtype == "bool" else 120, shape).astype(dtype)


@pytest.fixture
def read(cli, here):
    """The voxels of a study as z, y, x."""

    def run(*study):
        cli("convert", *study, "--out", "read.nii")
        return np.asarray(nib.load("read.nii", mmap=False).dataobj).T

    return run


def info(cli, *study):
    return json.loads(cli("info", *study, "--json"))


def ome_image(path, version, data, axes, transformations, levels=1, **whole):
    kinds = {"t": {"type": "time", "unit": "minute"}, "c": {"type": "channel"}}
    group = zarr.open_group(path, mode="w", zarr_format=version)
    datasets = []
    for level in range(levels):
        steps = [2**level if name in "xy" else 1 for name in axes]
        part = data[tuple(slice(None, None, step) for step in steps)]
        names = {"dimension_names": list(axes)} if version == 3 else {}
        group.create_array(str(level), data=part, **names)
        scale = {"type": "scale", "scale": np.multiply(transformations[0]["scale"], steps).tolist()}
        datasets.append({"path": str(level), "coordinateTransformations": [scale, *transformations[1:]]})
    described = [{"name": name} | kinds.get(name, {"type": "space", "unit": "nanometer"}) for name in axes]
    scales = {"axes": described, "datasets": datasets} | whole
    old, new = (
        {"multiscales": [scales | {"version": "0.4"}]},
        {"ome": {"version": "0.5", "multiscales": [scales]}},
    )
    group.attrs.update(new if version == 3 else old)


def sharding(**options):
    return {
        "chunks": (4, 8, 8),
        "compressors": None,
        "serializer": codecs.ShardingCodec(chunk_shape=CHUNKS, **options),
    }


ZARR_LAYOUTS = {
    "2 plain": {"zarr_format": 2, "compressors": None},
    "2 blosc in Fortran's order": {"zarr_format": 2, "compressors": numcodecs.Blosc(shuffle=2), "order": "F"},
    "2 zlib, big-endian": {"zarr_format": 2, "compressors": numcodecs.Zlib(), "dtype": ">i4"},
    "2 nested": {"zarr_format": 2, "chunk_key_encoding": {"name": "v2", "separator": "/"}, "dtype": "bool"},
    "3 dots": {"chunk_key_encoding": {"name": "default", "separator": "."}, "dtype": "int64"},
    "3 old keys": {"chunk_key_encoding": {"name": "v2"}, "dtype": "float16", "fill_value": np.nan},
    "3 turned": {
        "filters": codecs.TransposeCodec(order=(1, 2, 0)),
        "serializer": codecs.BytesCodec(endian="big"),
    },
    "3 checksum": {"compressors": [codecs.GzipCodec(), codecs.Crc32cCodec()], "fill_value": 7},
    "3 shards": {"shards": (4, 8, 8), "compressors": codecs.BloscCodec()},
    "3 shards with the index first": sharding(index_location="start"),
}


@pytest.mark.parametrize("layout", ZARR_LAYOUTS)
def test_zarr_layouts(read, cli, layout):
    options = {"chunks": CHUNKS, "dtype": "uint16"} | ZARR_LAYOUTS[layout]
    array = zarr.create_array("a.zarr", shape=SHAPE, **options)
    array[2:, :, 3:] = values(options["dtype"])[2:, :, 3:]
    np.testing.assert_array_equal(read("a.zarr"), array[:])


@pytest.mark.parametrize("version", [2, 3])
def test_ome_axes_and_transformations(read, cli, here, version):
    data = values(shape=(2, 3, 9, 7, 5))
    own = [
        {"type": "scale", "scale": [1, 1, 10, 20, 30]},
        {"type": "translation", "translation": [0, 0, 1, 2, 3]},
    ]
    whole = [
        {"type": "scale", "scale": [1, 1, 2, 2, 2]},
        {"type": "translation", "translation": [0, 0, 100, 0, 0]},
    ]
    ome_image("a.ome.zarr", version, data, "tcxyz", own, 2, coordinateTransformations=whole)
    found = info(cli, "a.ome.zarr")
    assert (found["frames"], found["time_points"]) == (6, 2)
    np.testing.assert_allclose(found["spacing_mm"], [20e-6, 40e-6, 60e-6])
    np.testing.assert_allclose(found["origin_lps"], [102e-6, 4e-6, 6e-6])
    np.testing.assert_array_equal(read("a.ome.zarr", "--frame", 5), data[1, 1].T)
    np.testing.assert_allclose(info(cli, "a.ome.zarr/1")["spacing_mm"], [40e-6, 80e-6, 60e-6])
    np.save("l.npy", values("bool"))
    (here / "a.ome.zarr/labels").mkdir()
    inside = "a.ome.zarr/labels/l.ome.zarr"
    cli("convert", "l.npy", "--image", "a.ome.zarr", "--out", inside, status=2, warns="order z, y, x")


def test_numbered_series(read, cli):
    zarr.open_group("b.zarr", mode="w", zarr_format=2).attrs["bioformats2raw.layout"] = 3
    for number in range(2):
        ome_image(f"b.zarr/{number}", 2, values() + number, "zyx", [{"type": "scale", "scale": [1, 1, 1]}])
    assert [series["description"] for series in info(cli, "b.zarr")["series"]] == ["0", "1"]
    np.testing.assert_array_equal(read("b.zarr", "--series", 2), values() + 1)


def test_hdf5_data_sets(read, cli):
    with h5py.File("a.h5", "w") as file:
        file["label"] = values("bool")
        file["raw"] = values(">f2")
        file["notes"] = "text"
        turned = file.create_dataset("more/turned", data=values("int64", (*SHAPE, 2)), compression="gzip")
        turned.attrs["axistags"] = json.dumps({"axes": [{"key": key} for key in "xyzc"]})
        file.create_dataset("more/sparse", SHAPE, "u1", chunks=CHUNKS, fillvalue=3)[0] = 1
        file.create_dataset("more/lzf", data=values(), compression="lzf")
    listed = [series["description"] for series in info(cli, "a.h5")["series"]]
    assert len(listed) == 5 and listed[-1] == "label"
    with h5py.File("a.h5") as file:
        for name in ("label", "raw", "more/sparse"):
            np.testing.assert_array_equal(read(f"a.h5/{name}"), file[name][:])
        np.testing.assert_array_equal(read("a.h5/more/turned", "--frame", 2), file["more/turned"][..., 1].T)
    cli("info", "a.h5/more/lzf", status=2, warns="compressed with lzf")
    cli("convert", "a.h5", "--out", "b.nii", status=2, warns="FILE/NAME")
    np.save("l.npy", values("bool"))
    cli("convert", "l.npy", "--image", "read.nii", "--out", "a.h5", status=2, warns="would replace 5 arrays")


@pytest.mark.parametrize("order", "CF")
def test_numpy_files(read, cli, order):
    data = np.asarray(values(">f8", (2, *SHAPE)), order=order)
    np.save("a.npy", data)
    np.savez_compressed("a.npz", image=data, spacing=[1, 2, 3])
    np.savez("b.npz", masks={"a": 1})
    for study in ("a.npy", "a.npz", "a.npz/image"):
        np.testing.assert_array_equal(read(study, "--frame", 2), data[1])
    cli("info", "b.npz", status=2, warns="pickle")


def test_written_image_has_a_pyramid_of_means(cli, here):
    data = values("float32", (40, 70, 301))
    ome_image("a.ome.zarr", 3, data, "zyx", [{"type": "scale", "scale": [2000, 500, 500]}])
    cli("convert", "a.ome.zarr", "--out", "b.ome.zarr")
    group = zarr.open_group("b.ome.zarr", mode="r")
    scales = open_ome_zarr(group).attributes.multiscales[0]
    assert {axis.unit for axis in scales.axes} == {"micrometer"}
    scale, translation = scales.datasets[1].coordinateTransformations
    assert (scale.scale, translation.translation) == ([2, 1, 1], [0, 0.25, 0.25])
    np.testing.assert_array_equal(group["0"][:], data)
    padded = np.concatenate([data, data[..., -1:]], axis=2)
    np.testing.assert_allclose(group["1"][:], padded.reshape(40, 35, 2, 151, 2).mean((2, 4)))


@pytest.mark.parametrize("version", [2, 3])
def test_labels_in_their_image(cli, here, version):
    labels = values("bool", (2, *SHAPE)) * np.uint16(300)
    scale = [{"type": "scale", "scale": [5, 1, 30, 20, 10]}]
    ome_image("a.ome.zarr", version, values(shape=(2, 2, *SHAPE)), "tczyx", scale, 2)
    np.save("l.npy", labels)
    (here / "a.ome.zarr/labels").mkdir()
    for name in ("one", "two", "one"):
        cli("convert", "l.npy", "--image", "a.ome.zarr", "--out", f"a.ome.zarr/labels/{name}.ome.zarr")
    image = zarr.open_group("a.ome.zarr", mode="r")
    assert open_ome_zarr(image).labels is not None
    assert image["labels"].attrs.get("ome", image["labels"].attrs)["labels"] == [
        "one.ome.zarr",
        "two.ome.zarr",
    ]
    written = image["labels/one.ome.zarr"]
    assert type(open_ome_zarr(written)).__name__ == "ImageLabel"
    datasets = written.attrs.get("ome", written.attrs)["multiscales"][0]["datasets"]
    assert datasets[0]["coordinateTransformations"][0] == scale[0]
    assert written["1"].shape == (2, 1, 5, 4, 5)
    np.testing.assert_array_equal(written["0"][:, 0], labels)
    assert info(cli, "a.ome.zarr")["label_arrays"] == ["labels/one.ome.zarr", "labels/two.ome.zarr"]


@pytest.mark.filterwarnings("ignore:Consolidated metadata")
@pytest.mark.parametrize("version", [2, 3])
def test_labels_in_a_consolidated_image(cli, here, version):
    ome_image("a.ome.zarr", version, values(), "zyx", [{"type": "scale", "scale": [30, 20, 10]}], 2)
    zarr.consolidate_metadata("a.ome.zarr")
    for label in (1, 300):  # the second has another type
        labels = values("bool") * np.uint16(label)
        np.save("l.npy", labels)
        cli("convert", "l.npy", "--image", "a.ome.zarr", "--out", "a.ome.zarr/labels/l.ome.zarr")
        group = zarr.open_group("a.ome.zarr", mode="r", use_consolidated=True)["labels"]
        assert group.attrs.get("ome", group.attrs)["labels"] == ["l.ome.zarr"]
        np.testing.assert_array_equal(group["l.ome.zarr/0"][:], labels)


def test_labels_as_hdf5(cli, here):
    labels = np.zeros((70, 70, 70), np.uint16)
    labels[66:, 1, 2] = 300
    with h5py.File("a.h5", "w") as file:
        file.create_dataset("raw", data=values(shape=labels.shape)).attrs["element_size_um"] = [2, 0.5, 0.4]
        file["label"] = labels
    cli("convert", "a.h5/label", "--image", "a.h5/raw", "--out", "l.h5")
    with h5py.File("l.h5") as file:
        np.testing.assert_array_equal(file["label"][:], labels)
        np.testing.assert_allclose(file["label"].attrs["element_size_um"], [2, 0.5, 0.4])
        assert file["label"].id.get_num_chunks() == 1
