"""Writes small HDF5 files that declare huge sizes, or point outside themselves."""

import os
from pathlib import Path

import h5py
import netCDF4

os.chdir(Path(__file__).parent)

with netCDF4.Dataset("huge.nc", "w") as huge:
    huge.createDimension("x", 2**28)
    huge.createDimension("y", 2**30)
    huge.createVariable("x", "f8", ("x",), chunksizes=(2**16,))
    huge.createVariable("v", "f4", ("y", "x"), chunksizes=(16, 16))

with h5py.File("secret.h5", "w", libver="latest") as secret:
    stored = secret.create_dataset("secret", data=[42], dtype="<i8")
    offset = stored.id.get_offset()

with h5py.File("links.h5", "w", libver="latest") as links:
    links["own"] = [7]
    links["linked"] = h5py.ExternalLink("secret.h5", "/secret")
    links.create_dataset("external", (1,), "<i8", external=[("secret.h5", offset, 8)])
    layout = h5py.VirtualLayout((1,), "<i8")
    layout[:] = h5py.VirtualSource("secret.h5", "secret", (1,))
    links.create_virtual_dataset("virtual", layout)

with h5py.File("soft_links.h5", "w", libver="latest") as chain:
    chain["link0"] = [7]
    for hops in range(1, 18):
        chain[f"link{hops}"] = h5py.SoftLink(f"link{hops - 1}")
