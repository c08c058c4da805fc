/* Keep this file out of version control, as the export's .gitignore does. The firmware that is
 * built from it holds these secrets too. */

/* The 64 digits that `ocelli key` wrote. While this is empty, the camera works alone. */
#define OCELLI_FLEET_KEY ""

/* For a board with Wi-Fi. While the name is empty, the radio stays off. */
#define OCELLI_WIFI_NAME ""
#define OCELLI_WIFI_PASSWORD ""
