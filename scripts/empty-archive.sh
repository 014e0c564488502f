#!/bin/sh
# Stands in for an archiver when C is not compiled, as in `make cross`. For Windows, the `cc` crate expects the library
# that `-out:FILE` names to exist afterwards, so this makes an empty one.
case $1 in
-out:*) : >"${1#-out:}" ;;
esac
