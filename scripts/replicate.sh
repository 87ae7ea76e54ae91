#!/usr/bin/env bash
# Installs catwarp if need be, and replicates the paper in results/replication.
source "$(dirname "$0")/setup.sh"
set_up ""
catwarp replicate --out results/replication "$@"
