"""A throwaway Spark, which serves Spark Connect as well."""

import os
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from tests.servers.processes import HOST, free_port

#: On small tables, the JVM's optimising compiler costs more time than it saves.
QUICK_START = {
    f"spark.{process}.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=512m"
    for process in ("driver", "executor")
}


@contextmanager
def spark_server(master="local[2]", settings=()):
    """Yields a classic session, and the sc:// URL of the same Spark."""
    import pyspark
    from pyspark.sql import SparkSession

    environment = {
        "SPARK_HOME": str(Path(pyspark.__file__).parent),
        "SPARK_SCALA_VERSION": "2.13",
        "SPARK_LOCAL_IP": HOST,
        "PYSPARK_PYTHON": sys.executable,
    }
    port = free_port()
    with (
        tempfile.TemporaryDirectory(prefix="spark") as folder,
        mock.patch.dict(os.environ, environment),
    ):
        config = {
            "spark.driver.host": HOST,
            "spark.driver.bindAddress": HOST,
            "spark.driver.memory": "4g",
            "spark.local.dir": folder,
            "spark.sql.warehouse.dir": f"{folder}/warehouse",
            "spark.sql.session.timeZone": "UTC",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
            "spark.connect.grpc.binding.address": HOST,
            "spark.connect.grpc.binding.port": port,
            **dict(settings),
        }
        session = SparkSession.builder.master(master).config(map=config).getOrCreate()
        session.sparkContext.setLogLevel("OFF")
        try:
            yield session, f"sc://{HOST}:{port}"
        finally:
            session.stop()
