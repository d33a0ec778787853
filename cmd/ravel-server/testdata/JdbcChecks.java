import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;

/** Uses a server with the golden suite's tables as a JDBC tool would, and fails if anything is amiss. */
public class JdbcChecks {
    public static void main(String[] args) throws Exception {
        String url = "jdbc:arrow-flight-sql://" + args[0] + "?useEncryption=false";
        try (Connection connection = DriverManager.getConnection(url + "&token=" + args[1]);
                Connection other = DriverManager.getConnection(url, "anyone", args[1])) {
            checkQueries(connection);
            checkParameters(connection);
            checkChanges(connection);
            checkCatalog(connection.getMetaData());
            expectFailure("table \"kept\" does not exist", () -> other.createStatement().executeQuery("FROM kept"));
        }
        expectFailure("the token is wrong", () -> DriverManager.getConnection(url + "&token=wrong"));
    }

    static void checkQueries(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            // The first is a case of testdata/golden/earth.sql.
            expect("[23]", values(statement.executeQuery(
                    "SELECT COUNT(*) AS n FROM ocean WHERE nav_lat > 30 AND tos > 20 OR nav_lon + month < -160 AND x <> 0"), "n"));
            expect("[K\u014dbe, 1.5, 2020-02-29 06:00:00.0, 2020-02-29, true, null]", values(statement.executeQuery(
                    "SELECT 'K\u014dbe' AS a, 1.5::FLOAT AS b, TIMESTAMP '2020-02-29 06:00' AS c, DATE '2020-02-29' AS d, true AS e, NULL AS f"),
                    "a", "b", "c", "d", "e", "f"));
            expect(300_000, values(statement.executeQuery("FROM range(300000)"), "range").size());
        }
    }

    static void checkParameters(Connection connection) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(
                "SELECT range AS n FROM range(100) WHERE range > ? AND range / 2 < ? AND TIMESTAMP '2020-01-01' + range * INTERVAL 1 DAY <> ?")) {
            statement.setLong(1, 2);
            statement.setDouble(2, 3.25);
            statement.setTimestamp(3, Timestamp.valueOf("2020-01-05 00:00:00"));
            expect("[3, 5, 6]", values(statement.executeQuery(), "n"));
            statement.setLong(1, 5);
            expect("[6]", values(statement.executeQuery(), "n"));
        }
        try (PreparedStatement statement = connection.prepareStatement("SELECT ? AS word, INTERVAL 1 HOUR > ? AS longer")) {
            statement.setString(1, "untyped");
            statement.setString(2, "5 minutes");
            expect("[untyped, true]", values(statement.executeQuery(), "word", "longer"));
        }
    }

    static void checkChanges(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute("CREATE TABLE kept (n BIGINT, word VARCHAR)");
            expect(2, statement.executeUpdate("INSERT INTO kept VALUES (1, 'one'), (2, 'two')"));
            try (PreparedStatement insert = connection.prepareStatement("INSERT INTO kept VALUES (?, ?)")) {
                for (long n = 3; n <= 4; n++) {
                    insert.setLong(1, n);
                    insert.setString(2, "more");
                    insert.addBatch();
                }
                insert.executeBatch();
            }
            expect("[1, one, 2, two, 3, more, 4, more]", values(statement.executeQuery("FROM kept"), "n", "word"));
        }
    }

    static void checkCatalog(DatabaseMetaData catalog) throws Exception {
        expect("Ravel", catalog.getDatabaseProductName());
        expect("[stations, TABLE]", values(catalog.getTables(null, null, "stat%", null), "TABLE_NAME", "TABLE_TYPE"));
        expect("[n, BIGINT, word, VARCHAR]", values(catalog.getColumns(null, null, "kept", null), "COLUMN_NAME", "TYPE_NAME"));
        expect(true, values(catalog.getColumns(null, null, null, null), "COLUMN_NAME").contains("nav_lat"));
        expect("[]", values(catalog.getPrimaryKeys(null, null, "kept"), "COLUMN_NAME"));
        expect("[]", values(catalog.getImportedKeys(null, null, "kept"), "FK_NAME"));
        expect("[]", values(catalog.getExportedKeys(null, null, "kept"), "FK_NAME"));
        expect("[]", values(catalog.getCrossReference(null, null, "kept", null, null, "air"), "FK_NAME"));
        for (Method question : DatabaseMetaData.class.getMethods()) {
            try {
                if (question.getParameterCount() == 0 && question.invoke(catalog) instanceof ResultSet rows) {
                    values(rows);
                }
            } catch (InvocationTargetException failure) {
                if (!(failure.getCause() instanceof UnsupportedOperationException)) { // which the driver throws without asking
                    throw new AssertionError(question.getName(), failure.getCause());
                }
            }
        }
    }

    static List<Object> values(ResultSet rows, String... columns) throws SQLException {
        List<Object> values = new ArrayList<>();
        try (rows) {
            while (rows.next()) {
                for (String column : columns) {
                    values.add(rows.getObject(column));
                }
            }
        }
        return values;
    }

    static void expect(Object want, Object got) {
        if (!Objects.toString(want).equals(Objects.toString(got))) {
            throw new AssertionError("got " + got + ", want " + want);
        }
    }

    static void expectFailure(String words, Callable<?> attempt) throws Exception {
        try {
            attempt.call();
        } catch (SQLException failure) {
            if (failure.getMessage().contains(words)) {
                return;
            }
            throw new AssertionError("want " + words, failure);
        }
        throw new AssertionError("got no failure, want " + words);
    }
}
