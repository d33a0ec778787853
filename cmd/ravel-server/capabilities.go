package main

import (
	"context"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql/schema_ref"
	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"

	"github.com/ravelsql/ravel/internal/base/version"
)

// capabilities answers every question that JDBC's DatabaseMetaData asks, since it throws on one that has no answer.
func capabilities(c *config) map[flightsql.SqlInfo]any {
	answers := map[flightsql.SqlInfo]any{
		flightsql.SqlInfoFlightSqlServerName:             "Ravel",
		flightsql.SqlInfoFlightSqlServerVersion:          version.String(),
		flightsql.SqlInfoFlightSqlServerArrowVersion:     arrow.PkgVersion,
		flightsql.SqlInfoFlightSqlServerReadOnly:         c.session.ReadOnly,
		flightsql.SqlInfoFlightSqlServerTransaction:      int32(flightsql.SqlTransactionNone),
		flightsql.SqlInfoFlightSqlServerStatementTimeout: int32(min(c.queryTimeout.Milliseconds(), math.MaxInt32)),
		flightsql.SqlInfoDDLTable:                        !c.session.ReadOnly,
		flightsql.SqlInfoIdentifierCase:                  int32(flightsql.SqlCaseSensitivityCaseInsensitive),
		flightsql.SqlInfoQuotedIdentifierCase:            int32(flightsql.SqlCaseSensitivityCaseInsensitive),
		flightsql.SqlInfoIdentifierQuoteChar:             `"`,
		flightsql.SqlInfoSearchStringEscape:              `\`,
		flightsql.SqlInfoExtraNameChars:                  "",
		flightsql.SqlInfoSchemaTerm:                      "dataset",
		flightsql.SqlInfoCatalogTerm:                     "catalog",
		flightsql.SqlInfoProcedureTerm:                   "procedure",
		flightsql.SqlInfoNullOrdering:                    int32(flightsql.SqlNullOrderingSortAtEnd),
		flightsql.SqlInfoKeywords:                        []string{"ASOF", "ILIKE", "LIMIT", "MACRO", "PIVOT", "QUALIFY", "SUMMARIZE", "UNPIVOT"},
		flightsql.SqlInfoSupportsConvert:                 map[int32][]int32{},
		flightsql.SqlInfoMaxConnections:                  int64(c.maxSessions),
		flightsql.SqlInfoMaxStatements:                   int64(maxHeld),
		flightsql.SqlInfoMaxStatementLen:                 int64(maxRequestBytes),

		flightsql.SqlInfoSupportedGroupBy: bitmask(pb.SqlSupportedGroupBy_SQL_GROUP_BY_UNRELATED, pb.SqlSupportedGroupBy_SQL_GROUP_BY_BEYOND_SELECT),
		flightsql.SqlInfoSupportedUnions:  bitmask(pb.SqlSupportedUnions_SQL_UNION, pb.SqlSupportedUnions_SQL_UNION_ALL),
		flightsql.SqlInfoOuterJoinsSupportLevel: bitmask(
			pb.SqlOuterJoinsSupportLevel_SQL_LIMITED_OUTER_JOINS, pb.SqlOuterJoinsSupportLevel_SQL_FULL_OUTER_JOINS),
		flightsql.SqlInfoSupportedSubqueries: bitmask(
			pb.SqlSupportedSubqueries_SQL_SUBQUERIES_IN_COMPARISONS, pb.SqlSupportedSubqueries_SQL_SUBQUERIES_IN_EXISTS,
			pb.SqlSupportedSubqueries_SQL_SUBQUERIES_IN_INS, pb.SqlSupportedSubqueries_SQL_SUBQUERIES_IN_QUANTIFIEDS),
		flightsql.SqlInfoSupportedResultSetTypes: bitmask(pb.SqlSupportedResultSetType_SQL_RESULT_SET_TYPE_FORWARD_ONLY),
	}
	answerAll := func(answer any, questions ...flightsql.SqlInfo) {
		for _, question := range questions {
			answers[question] = answer
		}
	}
	answerAll(true,
		flightsql.SqlInfoFlightSqlServerSql, flightsql.SqlInfoFlightSqlServerCancel, flightsql.SqlInfoAllTablesAreASelectable,
		flightsql.SqlInfoSupportsColumnAliasing, flightsql.SqlInfoNullPlusNullIsNull, flightsql.SqlInfoSupportsTableCorrelationNames,
		flightsql.SqlInfoSupportsExpressionsInOrderBy, flightsql.SqlInfoSupportsOrderByUnrelated, flightsql.SqlInfoSupportsLikeEscapeClause,
		flightsql.SqlInfoCorrelatedSubqueriesSupported, flightsql.SqlInfoBatchUpdatesSupported)
	answerAll(false,
		flightsql.SqlInfoFlightSqlServerSubstrait, flightsql.SqlInfoFlightSqlServerBulkIngestion, flightsql.SqlInfoDDLCatalog, flightsql.SqlInfoDDLSchema,
		flightsql.SqlInfoSupportsDifferentTableCorrelationNames, flightsql.SqlInfoSupportsNonNullableColumns,
		flightsql.SqlInfoSupportsIntegrityEnhancementFacility, flightsql.SqlInfoCatalogAtStart, flightsql.SqlInfoSelectForUpdateSupported,
		flightsql.SqlInfoStoredProceduresSupported, flightsql.SqlInfoMaxRowSizeIncludesBlobs, flightsql.SqlInfoTransactionsSupported,
		flightsql.SqlInfoDataDefinitionCausesTransactionCommit, flightsql.SqlInfoDataDefinitionsInTransactionsIgnored, flightsql.SqlInfoSavePointsSupported,
		flightsql.SqlInfoNamedParametersSupported, flightsql.SqlInfoLocatorsUpdateCopy, flightsql.SqlInfoStoredFunctionsUsingCallSyntaxSupported)
	// These are the functions of JDBC's {fn …} escapes, which the engine does not read.
	answerAll([]string{},
		flightsql.SqlInfoNumericFunctions, flightsql.SqlInfoStringFunctions, flightsql.SqlInfoSystemFunctions, flightsql.SqlInfoDateTimeFunctions)
	const noneOfThem, noLimit = int32(0), int64(0)
	answerAll(noneOfThem,
		flightsql.SqlInfoSupportedGrammar, flightsql.SqlInfoANSI92SupportedLevel, flightsql.SqlInfoSchemasSupportedActions,
		flightsql.SqlInfoCatalogsSupportedActions, flightsql.SqlInfoSupportedPositionedCommands, flightsql.SqlInfoSupportedTransactionsIsolationlevels)
	answerAll(int64(pb.SqlTransactionIsolationLevel_SQL_TRANSACTION_NONE), flightsql.SqlInfoDefaultTransactionIsolation)
	answerAll(noLimit,
		flightsql.SqlInfoMaxBinaryLiteralLen, flightsql.SqlInfoMaxCharLiteralLen, flightsql.SqlInfoMaxColumnNameLen, flightsql.SqlInfoMaxColumnsInGroupBy,
		flightsql.SqlInfoMaxColumnsInIndex, flightsql.SqlInfoMaxColumnsInOrderBy, flightsql.SqlInfoMaxColumnsInSelect, flightsql.SqlInfoMaxColumnsInTable,
		flightsql.SqlInfoMaxCursorNameLen, flightsql.SqlInfoMaxIndexLen, flightsql.SqlInfoDBSchemaNameLen, flightsql.SqlInfoMaxProcedureNameLen,
		flightsql.SqlInfoMaxCatalogNameLen, flightsql.SqlInfoMaxRowSize, flightsql.SqlInfoMaxTableNameLen, flightsql.SqlInfoMaxTablesInSelect,
		flightsql.SqlInfoMaxUsernameLen)
	return answers
}

func bitmask[T ~int32](options ...T) (mask int32) {
	for _, option := range options {
		mask |= 1 << option
	}
	return mask
}

// DoGetSqlInfo leaves out what has no answer, as the protocol says. BaseServer would fail instead.
func (s *server) DoGetSqlInfo(ctx context.Context, asked flightsql.GetSqlInfo) (*arrow.Schema, <-chan flight.StreamChunk, error) {
	answers := capabilities(s.config)
	known := slices.DeleteFunc(slices.Clone(asked.GetInfo()), func(id uint32) bool { return answers[flightsql.SqlInfo(id)] == nil })
	if len(known) == 0 && len(asked.GetInfo()) > 0 {
		return noRows(schema_ref.SqlInfo)
	}
	return s.BaseServer.DoGetSqlInfo(ctx, &pb.CommandGetSqlInfo{Info: known})
}

// sqlType is a type that SQL can name, with the start of its literal if that is in quotes.
type sqlType struct {
	code         pb.XdbcDataType
	name, prefix string
}

// sqlTypes are in the order of their codes, as the protocol asks.
var sqlTypes = []sqlType{
	{pb.XdbcDataType_XDBC_BIT, "BOOLEAN", ""},
	{pb.XdbcDataType_XDBC_TINYINT, "TINYINT", ""},
	{pb.XdbcDataType_XDBC_BIGINT, "BIGINT", ""},
	{pb.XdbcDataType_XDBC_INTEGER, "INTEGER", ""},
	{pb.XdbcDataType_XDBC_SMALLINT, "SMALLINT", ""},
	{pb.XdbcDataType_XDBC_REAL, "FLOAT", ""},
	{pb.XdbcDataType_XDBC_DOUBLE, "DOUBLE", ""},
	{pb.XdbcDataType_XDBC_INTERVAL, "INTERVAL", "INTERVAL '"},
	{pb.XdbcDataType_XDBC_VARCHAR, "VARCHAR", "'"},
	{pb.XdbcDataType_XDBC_DATE, "DATE", "DATE '"},
	{pb.XdbcDataType_XDBC_TIMESTAMP, "TIMESTAMP", "TIMESTAMP '"},
}

func (s *server) GetFlightInfoXdbcTypeInfo(_ context.Context, _ flightsql.GetXdbcTypeInfo, descriptor *flight.FlightDescriptor) (*flight.FlightInfo, error) {
	return s.listingInfo(descriptor, schema_ref.XdbcTypeInfo)
}

func (s *server) DoGetXdbcTypeInfo(_ context.Context, filter flightsql.GetXdbcTypeInfo) (*arrow.Schema, <-chan flight.StreamChunk, error) {
	var rows []row
	for _, t := range sqlTypes {
		if code := filter.GetDataType(); code != nil && *code != int32(t.code) {
			continue
		}
		isText := t.code == pb.XdbcDataType_XDBC_VARCHAR
		r := row{
			"type_name": t.name, "data_type": t.code, "sql_data_type": t.code, "nullable": pb.Nullable_NULLABILITY_NULLABLE,
			"case_sensitive": isText, "searchable": pb.Searchable_SEARCHABLE_BASIC, "fixed_prec_scale": false,
		}
		if isText {
			r["searchable"] = pb.Searchable_SEARCHABLE_FULL
		}
		if t.prefix != "" {
			r["literal_prefix"], r["literal_suffix"] = t.prefix, "'"
		}
		rows = append(rows, r)
	}
	return s.listing(schema_ref.XdbcTypeInfo, rows)
}
